// Threads that hand released target tasks to their devices, for a caller that must not.
#pragma once

#include "task/dependence_graph.h"

namespace gantry::backend {
class HostServices;
}

namespace gantry::task::submitters {

/// Set as the library is loaded.
inline constinit backend::HostServices* host = nullptr;

/// Has another thread call task::submit(), or returns false if there can be no other thread.
bool hand_over(const Released& targets);

void lock_for_fork();
void resume_after_fork(bool in_child);

}  // namespace gantry::task::submitters
