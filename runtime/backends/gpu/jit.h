// Compiling device IR when a program runs, with the results kept on disk.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "backends/device.h"
#include "base/status.h"

namespace gantry::gpu {

/// Compiles the bitcode `ir` with gantry-jit, or takes the result from the cache.
///
/// | `target`             | `code`                                |
/// | "sim"                | A shared object for the simulator     |
/// | "check"              | The same, which calls the checker     |
/// | "count"              | The same, which counts its costs      |
/// | "resources GPU"      | Each kernel's registers, as text      |
/// | "sm_NN"              | PTX, without a terminating null       |
/// | "gfxNNN[:features]"  | A linked code object                  |
base::Status compile(backend::Image ir, std::string_view target, std::vector<std::byte>& code);

/// The path of a file in lib/gantry. This code must be in a library in lib, or in a program one
/// directory below the prefix.
std::string installed_file(std::string_view name);

}  // namespace gantry::gpu
