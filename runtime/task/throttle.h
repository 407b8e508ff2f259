// Bounding the memory of tasks that can neither be queued nor run at once.
#pragma once

#include "task/task.h"

namespace gantry::task {

/// Waits while the current task has too many incomplete children, and sets its allowance.
void hold_back(Task& producer);

/// Called by the current task for each child left waiting on a dependence or a device.
inline void throttle(Task& producer) {
  if (producer.allowance == 0) [[unlikely]] {
    hold_back(producer);
  }
  --producer.allowance;
}

}  // namespace gantry::task
