// A device's queues, lent and idle.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <vector>

#include "backends/gpu/stream_queue.h"
#include "base/lock.h"

namespace gantry::gpu {

class QueuePool {
 public:
  explicit QueuePool(QueueResources& resources) : resources_(resources) {}

  StreamQueue& borrow(backend::QueueMode mode);
  void give_back(StreamQueue& queue);

  /// For a borrower: a number that stays the same for as long as its queue is the only one that
  /// has been lent. Zero if another is lent now.
  uint64_t sole_loan();

  /// For a message. A kernel may be named more than once.
  std::vector<const Kernel*> running_kernels();

 private:
  QueueResources& resources_;
  base::Lock lock_;
  std::deque<StreamQueue> all_;
  std::array<std::vector<StreamQueue*>, 2> idle_;  ///< By mode.
  uint64_t loans_ = 0;
  uint64_t lent_ = 0;
};

}  // namespace gantry::gpu
