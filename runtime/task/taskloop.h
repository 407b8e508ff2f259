// Cutting a loop into tasks.
#pragma once

#include <algorithm>
#include <cstdint>

#include "abi/tasks.h"
#include "base/function_ref.h"
#include "events/events.h"
#include "task/task.h"

namespace gantry::task {

/// A taskloop's grainsize or num_tasks clause.
struct Granularity {
  /// The values are the compiler's.
  enum class Kind : uint8_t { kUnspecified = 0, kGrainsize = 1, kNumTasks = 2 };

  Kind kind = Kind::kUnspecified;
  uint64_t value = 0;
  bool strict = false;
};

/// Each of `tasks` tasks gets `size` iterations, or what is left; the first `longer` get one more.
struct Division {
  uint64_t tasks;
  uint64_t size;
  uint64_t longer;

  /// The iterations before a task, unless it comes after the last.
  uint64_t start_of(uint64_t task) const { return task * size + std::min(task, longer); }
};

Division divide(uint64_t iterations, Granularity granularity, uint32_t threads);

/// What a taskloop is for any compiler.
struct TaskloopShape {
  events::Iterations iterations;  ///< `first` is a value of the loop's variable.
  uint64_t step;
  Granularity granularity;
  bool is_deferred;
  const abi::Location* where;
};

/// Makes the task for some of a loop's iterations.
using TaskMaker = base::FunctionRef<Task&(events::Iterations share, bool is_last)>;

/// Starts the loop's tasks. Any taskgroup around them is the caller's.
void start_tasks(const TaskloopShape& loop, TaskMaker make_task, events::Caller caller);

/// A task that is never started, but copied for each of a loop's tasks.
struct Pattern {
  enum class Limit : uint8_t { kExcluded, kIncluded };

  Task& task;
  uint64_t* first;  ///< The bounds, which lie inside the task.
  uint64_t* limit;
  Limit limit_kind;
  abi::TaskDuplicator duplicator = nullptr;
};

/// Like start_tasks(), but many tasks are made by the threads that run them. Discards the pattern
/// once they all exist.
void start_copies(const TaskloopShape& loop, const Pattern& pattern, events::Caller caller);

/// The same for Clang, whose pattern holds the bounds of the whole loop.
void start_taskloop(const Pattern& pattern, int64_t stride, Granularity granularity,
                    bool is_deferred, events::Caller caller);

}  // namespace gantry::task
