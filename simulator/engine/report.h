// Putting into words what has gone wrong in a team.
#pragma once

#include <cstdint>
#include <string>

#include "simulator/engine/interface.h"

namespace gantry::sim {

class Team;

/// For a team whose run() has failed.
std::string describe_failure(const Team& team);

/// For a team that has spun for `seconds`, as have all others.
std::string describe_long_wait(const Team& team, int64_t seconds);

/// Fills in `outcome`, cutting `message` short if need be.
void set_failure(Outcome& outcome, Failure failure, const std::string& message);

}  // namespace gantry::sim
