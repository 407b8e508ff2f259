// Finding where in the user's source a simulated thread is.
#pragma once

#include <string>
#include <vector>

#include "simulator/engine/interface.h"
#include "simulator/engine/team.h"

namespace gantry::sim {

/// Addresses of instructions, from the innermost function outwards.
using Trace = std::vector<const void*>;

/// The calls that led to `frame`, as far as they are intact.
Trace trace_from(const void* frame, const Stack& stack);

/// The same for a fault, starting with the instruction that caused it.
Trace trace_of(const Fault& fault, const Stack& stack);

/// "file:line" of the innermost code in `trace` that the user wrote; nothing if `image` has no
/// debug information. It runs llvm-symbolizer, so it is for reports only.
std::string source_line(const Image& image, const Trace& trace);

}  // namespace gantry::sim
