// The simulator's engine, which is loaded when a simulated device is first used.
#pragma once

#include "simulator/costs/interface.h"
#include "simulator/engine/interface.h"

namespace gantry::sim {

struct Engine {
  decltype(&gantry_sim_run) run;
  decltype(&costs::gantry_sim_run_counted) run_counted;
  decltype(&gantry_sim_set_owner) set_owner;
  decltype(&gantry_sim_allocate) allocate;
  decltype(&gantry_sim_free) free;
};

/// Ends the program if the installation lacks it.
const Engine& engine();

}  // namespace gantry::sim
