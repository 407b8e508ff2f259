// Taskgroups, with their reductions and cancellation.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <span>

#include "abi/gcc.h"
#include "abi/tasks.h"
#include "base/slab.h"
#include "events/events.h"
#include "task/reductions.h"
#include "task/task.h"

namespace gantry::task {

/// Counts only the subtrees of its owner's own children, in two words like Task's Weight.
struct Group : base::slab::Allocated {
  Group(Task& owner, Group* outer) : owner(&owner), outer(outer) {}

  Task* owner;
  Group* outer;
  uint32_t subtrees_here = 0;
  std::atomic<uint32_t> subtrees_elsewhere = 0;
  std::atomic<bool> is_cancelled = false;
  bool is_of_worksharing = false;  ///< Opened by a loop's or sections' reduction(task, ...).
  std::unique_ptr<Reductions> reductions;
  abi::gcc::Reductions* gcc_reductions = nullptr;  ///< In the stack of the owner's code.
};

/// Opens a taskgroup in the current task.
Group& begin_group(const abi::Location* where, events::Caller caller);

/// Waits for the innermost taskgroup's tasks, and finishes its reductions.
void end_group(const abi::Location* where, events::Caller caller);

/// The same without the reductions, for a taskgroup whose end a cancellation jumped over.
void abandon_group();

/// Gives the innermost taskgroup its reductions.
Group& add_reductions(std::span<const abi::TaskReduction> items);

/// The current task's private copy of a variable that `innermost` or a group around it reduces.
/// A null `innermost` stands for the current one.
void* reduction_copy(Group* innermost, void* variable);

[[noreturn]] void fail_for_unknown_reduction(void* variable);

/// Whether `task` belongs to a cancelled taskgroup or parallel region.
bool is_cancelled(const Task& task);

}  // namespace gantry::task
