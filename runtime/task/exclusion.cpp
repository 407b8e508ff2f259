#include "task/exclusion.h"

#include <utility>

namespace gantry::task {
namespace {

bool acquire_locked(Task& task) {
  for (const auto& exclusion : *task.exclusions) {
    if (!exclusion->is_taken) continue;
    exclusion->waiting.push_back(&task);
    return false;
  }
  for (const auto& exclusion : *task.exclusions) exclusion->is_taken = true;
  return true;
}

}  // namespace

void join_exclusion(Task& task, const std::shared_ptr<Exclusion>& exclusion) {
  if (task.exclusions == nullptr) task.exclusions = new Exclusions;
  task.exclusions->push_back(exclusion);
}

bool acquire_exclusions(Task& task) {
  // Once it is left waiting, the task may run and end before this thread has let go of the lock.
  const std::shared_ptr<base::Lock> lock = task.exclusions->front()->lock;
  const std::scoped_lock guard(*lock);
  return acquire_locked(task);
}

void release_exclusions(Task& task, ReadyTasks& ready) {
  const std::unique_ptr<Exclusions> held(std::exchange(task.exclusions, nullptr));
  const std::scoped_lock guard(*held->front()->lock);
  for (const auto& exclusion : *held) exclusion->is_taken = false;
  for (const auto& exclusion : *held) {
    while (!exclusion->is_taken && !exclusion->waiting.empty()) {
      Task* next = exclusion->waiting.front();
      exclusion->waiting.pop_front();
      if (acquire_locked(*next)) ready.push_back(next);
    }
  }
}

}  // namespace gantry::task
