// What the entry points of target constructs share.
#pragma once

#include <atomic>
#include <new>
#include <span>
#include <utility>

#include "abi/tasks.h"
#include "task/scheduler.h"
#include "team/current.h"
#include "team/root.h"

namespace gantry::entry {

/// Makes sure that the thread has a task, for as long as a construct's call lasts.
class TargetCall {
 public:
  TargetCall() : is_deferred_(team::current_task().is_target) {}

  TargetCall(const TargetCall&) = delete;
  TargetCall& operator=(const TargetCall&) = delete;

  // Deferred regions must be finished before the destructors of the image, which is loaded by now.
  ~TargetCall() {
    static constinit std::atomic<bool> has_deferred = false;
    if (is_deferred_ && !has_deferred.load() && !has_deferred.exchange(true)) [[unlikely]] {
      team::finish_work_at_exit();
    }
  }

 private:
  bool is_deferred_;
};

/// Calls `work` from a new target task.
template <class Work>
void defer(Work work, std::span<const abi::Dependence> dependences, events::Caller caller) {
  const auto run = [](int32_t /*thread*/, abi::TaskBody* body) {
    const TargetCall call;
    Work& stored = *static_cast<Work*>(body->shareds);
    stored();
    stored.~Work();
    return 0;
  };
  task::Task& task = task::create(0, sizeof(abi::TaskBody), sizeof(Work), run);
  new (task.body()->shareds) Work(std::move(work));
  task::make_target_task(task);
  task::start(task, dependences, caller);
}

}  // namespace gantry::entry
