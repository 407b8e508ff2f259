// The private copies behind one taskgroup's reductions.
#pragma once

#include <atomic>
#include <cstdint>
#include <span>
#include <vector>

#include "abi/tasks.h"
#include "base/lock.h"

namespace gantry::task {

class Reductions;

/// Copies that a task must fold in as it ends, because only its thread can: see
/// abi::TaskReduction::needs_task.
struct TaskCopies {
  Reductions& reductions;
  const abi::TaskReduction& item;
  void* copy;
  TaskCopies* next;
};

/// Each thread gets a copy of a variable when it first asks for one.
class Reductions {
 public:
  /// Asks for a copy that no one else will get.
  static constexpr uint32_t kExclusive = UINT32_MAX;

  Reductions(std::span<const abi::TaskReduction> items, uint32_t threads);
  Reductions(const Reductions&) = delete;
  Reductions& operator=(const Reductions&) = delete;
  ~Reductions();

  /// The copy for thread `user`, or null if none of the items is `variable`. A nested task knows
  /// the variable only by its parent's copy, so that names it too.
  void* copy_for(void* variable, uint32_t user, TaskCopies*& to_fold);

  /// Folds them in, resets them, and frees the list.
  static void fold(TaskCopies* copies);

  /// Folds all the remaining copies into the variables.
  void combine();

 private:
  struct Variable {
    abi::TaskReduction item;
    std::vector<std::atomic<void*>> by_thread;
    std::vector<void*> exclusive;
  };

  Variable* find(void* address, uint32_t user);

  std::vector<Variable> variables_;
  base::Lock lock_;  ///< Guards the exclusive copies, and the variables against tasks that end.
};

}  // namespace gantry::task
