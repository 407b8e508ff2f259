// The host threads that share a launch's teams with the thread that launched it.
#pragma once

#include <cstdint>

#include "base/function_ref.h"

namespace gantry::sim {

/// Calls `work` on this thread, and on up to `helpers` others that become free before that call
/// returns. Returns when all calls have. A new thread first calls `prepare`, unless that is null.
void run_with_helpers(uint32_t helpers, void (*prepare)(), base::FunctionRef<void()> work);

}  // namespace gantry::sim
