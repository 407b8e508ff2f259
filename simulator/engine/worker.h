// One host thread's work on a launch.
#pragma once

#include "simulator/engine/grid.h"

namespace gantry::sim {

/// Runs teams of `grid` until none is left or one has failed. The first failure goes to `outcome`.
void work_on(Grid& grid, Outcome& outcome);

}  // namespace gantry::sim
