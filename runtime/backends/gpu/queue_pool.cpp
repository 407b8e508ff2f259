#include "backends/gpu/queue_pool.h"

namespace gantry::gpu {

StreamQueue& QueuePool::borrow(backend::QueueMode mode) {
  const std::scoped_lock guard(lock_);
  ++loans_;
  ++lent_;
  std::vector<StreamQueue*>& idle = idle_[static_cast<size_t>(mode)];
  if (idle.empty()) return all_.emplace_back(resources_, mode);
  StreamQueue& queue = *idle.back();
  idle.pop_back();
  return queue;
}

void QueuePool::give_back(StreamQueue& queue) {
  const std::scoped_lock guard(lock_);
  --lent_;
  idle_[static_cast<size_t>(queue.mode())].push_back(&queue);
}

uint64_t QueuePool::sole_loan() {
  const std::scoped_lock guard(lock_);
  return lent_ == 1 ? loans_ : 0;
}

std::vector<const Kernel*> QueuePool::running_kernels() {
  const std::scoped_lock guard(lock_);
  std::vector<const Kernel*> kernels;
  for (const StreamQueue& queue : all_) {
    if (const Kernel* kernel = queue.running_kernel()) kernels.push_back(kernel);
  }
  return kernels;
}

}  // namespace gantry::gpu
