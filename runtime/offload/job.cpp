#include "offload/job.h"

#include <algorithm>

#include "task/head_start.h"

namespace gantry::offload {
namespace {

// A driver's queue holds about a thousand commands, and then makes the submitting thread wait.
constexpr uint32_t kLongestChain = 256;

}  // namespace

backend::Queue& Job::move_to(Device& device) {
  if (&device == device_) return *queue_;
  std::exchange(device_, &device)->hardware.return_queue(*queue_);
  using backend::QueueMode;
  queue_ =
      &device.hardware.borrow_queue(is_deferred() ? QueueMode::kDeferred : QueueMode::kBlocking);
  return *queue_;
}

void Job::start_deferred(task::Task& task) {
  task_ = &task;
  flight_.list();
  queue_ = &device_->hardware.borrow_queue(backend::QueueMode::kDeferred);
  if (!queue_->can_follow() || !start_in_chain()) resume({});
}

// In a later epoch, a predecessor's exit may turn out to copy its data back and unmap it.
bool Job::start_in_chain() {
  task::Handover own{.device = device_, .epoch = device_->data.table.epoch(), .depth = 1};
  const std::span<const task::Handover> received = task::handovers_for(*task_);
  const auto is_in_reach = [&](const task::Handover& one) {
    return one.device == nullptr || (one.device == own.device && one.epoch == own.epoch);
  };
  if (!std::ranges::all_of(received, is_in_reach) || !joins_chain()) return false;

  task::vouch_for_routine(*task_);
  for (const task::Handover& one : received) {
    queue_->follow(one.end);
    own.depth = std::max(own.depth, one.depth + 1);
  }
  step(*queue_);
  if (const auto end = queue_->submit(); end && own.depth < kLongestChain) {
    own.end = *end;
    task::leave_handover(*task_, own);
  }
  queue_->then(*this);
  return true;
}

void Job::resume(base::Status status) {
  end_batch(status);
  // No step but the first of a chained job may run ahead of the predecessors, not even an exit.
  if (task_->has_head_start && task::resume_after_predecessors(*task_, *this)) [[unlikely]] {
    return;
  }
  if (step(*queue_)) return queue_->then(*this);
  task::Task& task = *task_;
  device_->hardware.return_queue(*queue_);
  flight_.unlist();
  delete this;
  task::release_from_device(task);
}

}  // namespace gantry::offload
