// A Sample as a line of a file. Users keep such files, so a key never changes its meaning.
#pragma once

#include <nlohmann/json.hpp>

#include "simulator/costs/sample.h"

namespace gantry::costs {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(WarpCounts, warps, requests, transactions, least, collisions)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Row, site, operation, file, line, amount, guard, lanes, by_rules,
                                   is_shared, variable, variable_bytes, address, stride, bytes,
                                   hottest)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Sample, time, kernel, is_amd, is_exact, teams, threads,
                                   processors, most_teams, shared_bytes, registers, spilled_bytes,
                                   files, rows)

}  // namespace gantry::costs
