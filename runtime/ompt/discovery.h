// Where a tool comes from.
#pragma once

#include <omp-tools.h>

namespace gantry::entry::ompt {

/// Asks each candidate in turn, and returns the first that accepts; null if none does.
ompt_start_tool_result_t* find_tool();

}  // namespace gantry::entry::ompt
