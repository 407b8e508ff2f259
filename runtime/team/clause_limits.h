// Warnings about clauses that ask for an impossible number of threads or teams.
#pragma once

#include <climits>
#include <cstdint>

#include "base/icvs.h"

namespace gantry::team {

enum class Limited : uint8_t { kThreads, kTeams, kThreadLimit };

/// Once for each kind of clause, since a construct may be in a loop.
[[gnu::cold]] void warn_of_limit(Limited clause, int value);

/// Zero stands for an absent clause. The caller ignores a negative value and lowers a large one.
inline void check_limit(Limited clause, int value) {
  const int most = clause == Limited::kThreads ? base::kMaxThreads : INT_MAX;
  if (value < 0 || value > most) warn_of_limit(clause, value);
}

}  // namespace gantry::team
