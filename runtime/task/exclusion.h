// mutexinoutset: tasks that may run in any order, but one at a time.
#pragma once

#include <deque>
#include <memory>
#include <vector>

#include "base/lock.h"
#include "task/dependence_graph.h"
#include "task/task.h"

namespace gantry::task {

/// Shared by a run of sibling tasks that name one address as mutexinoutset.
struct Exclusion {
  /// One lock for all of a parent's exclusions, so that a task takes all of its own or none.
  std::shared_ptr<base::Lock> lock;
  bool is_taken = false;
  std::deque<Task*> waiting;
};

struct Exclusions : std::vector<std::shared_ptr<Exclusion>> {};

/// Makes a task that has not been activated take part in `exclusion`.
void join_exclusion(Task& task, const std::shared_ptr<Exclusion>& exclusion);

/// Takes all of an otherwise ready task's exclusions, or leaves the task waiting for one.
bool acquire_exclusions(Task& task);

/// Gives them back, and adds the tasks that could then take theirs to `ready`.
void release_exclusions(Task& task, ReadyTasks& ready);

}  // namespace gantry::task
