// Work for a device that is either waited for, or left to complete a deferred target task.
#pragma once

#include <memory>
#include <utility>

#include "abi/location.h"
#include "backends/queue.h"
#include "base/waiting.h"
#include "events/data_events.h"
#include "offload/activity.h"
#include "offload/device.h"
#include "offload/flight.h"
#include "offload/program.h"
#include "task/completion.h"

namespace gantry::offload {

/// A job is a few batches of commands, each prepared when the one before is done.
/// The same steps serve both ways of running it.
class Job : backend::Continuation {
 public:
  /// Makes a `Kind` of job and runs it: in the background if the current task is a deferred target
  /// task, which then completes with it, and otherwise before returning.
  template <class Kind, class... Arguments>
  static void run(Arguments&&... arguments) {
    if (task::Task* task = runs_at_once_for_checker() ? nullptr : task::hold_for_device())
        [[unlikely]] {
      return (new Kind(std::forward<Arguments>(arguments)...))->start_deferred(*task);
    }
    Kind job(std::forward<Arguments>(arguments)...);
    const base::Waiting waiting(base::Wait::kDevice, &job.flight_);
    job.queue_ = &job.device_->hardware.borrow_queue(backend::QueueMode::kBlocking);
    while (job.step(*job.queue_)) job.end_batch(job.queue_->finish());
    job.device_->hardware.return_queue(*job.queue_);
  }

  Job(const Job&) = delete;
  Job& operator=(const Job&) = delete;
  virtual ~Job() = default;

 protected:
  Job(Device& device, const abi::Location* where)
      : device_(&device), flight_{.where = where, .device = device.number} {}

  /// A job that listeners hear of.
  [[gnu::always_inline]] Job(Device& device, const events::Target& target)
      : device_(&device),
        flight_{.where = target.where, .device = device.number},
        activity_(Activity::begin(target)) {}

  /// Gives the queue the next batch and returns true, or tidies up and from then on returns false.
  /// Only the first call may use what the caller of run() has on its stack, and only if no job of
  /// this construct ever joins a chain.
  virtual bool step(backend::Queue& queue) = 0;

  /// Comes before the first step of a deferred job, if the device can order queues. Returns true if
  /// the first batch is all that the job does to any data or mapping, for the rest of the mapping
  /// table's epoch. The job can then be one of a chain that the device runs by itself.
  virtual bool joins_chain() { return false; }

  /// For a step whose batch is for another device: the queue to use from now on.
  backend::Queue& move_to(Device& device);

  bool is_deferred() const { return task_ != nullptr; }
  Device& device() const { return *device_; }
  const abi::Location* where() const { return flight_.where; }

  /// Null if nobody listens. Otherwise commands go through it.
  Activity* activity() const { return activity_.get(); }

 private:
  /// The checker then knows all that a deferred construct does before the host goes on, whatever
  /// the timing. Only a program that shares its memory can tell.
  static bool runs_at_once_for_checker() {
    return events::data::are_heard() && !registry::requires_shared_memory();
  }

  void end_batch(const base::Status& status) const {
    if (!status.ok()) [[unlikely]] {
      fail_on_device({.where = where(), .device = device_->number}, status);
    }
    if (activity_ != nullptr) activity_->end_batch();
  }

  void start_deferred(task::Task& task);
  bool start_in_chain();
  void resume(base::Status status) final;
  bool is_orphaned() const final { return task_->creator != task::this_thread(); }

  Device* device_;
  Flight flight_;
  std::unique_ptr<Activity> activity_;
  backend::Queue* queue_ = nullptr;
  task::Task* task_ = nullptr;
};

}  // namespace gantry::offload
