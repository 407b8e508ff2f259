// Turning the host's signals into failures of the simulated thread that caused them.
#pragma once

namespace gantry::sim {

/// Call it before the calling thread runs a team. Signals from other code go to the handlers that
/// the program had at the first call.
void catch_faults_on_this_thread();

}  // namespace gantry::sim
