// A few commands of the runtime's own, outside any construct.
#pragma once

#include "backends/device.h"

namespace gantry::backend {

/// Calls `give(queue)` with a blocking queue, and waits for what that adds.
template <class Give>
base::Status run_batch(Device& device, Give give) {
  Queue& queue = device.borrow_queue(QueueMode::kBlocking);
  give(queue);
  base::Status status = queue.finish();
  device.return_queue(queue);
  return status;
}

inline base::Status run_copy(Device& device, const Copy& copy) {
  return run_batch(device, [&](Queue& queue) { queue.copy({&copy, 1}); });
}

inline base::Status run_launch(Device& device, const Launch& launch) {
  return run_batch(device, [&](Queue& queue) { queue.launch(launch); });
}

}  // namespace gantry::backend
