// Lets a deferred target task start while its predecessors are still on their device, so that the
// device runs one after the other with no round trip through the host.
//
// Once a target task's work is queued, it may leave a Handover. A successor has a head start when
// each of its predecessors has left one or is complete. It must then put its work behind theirs, or
// else wait for them. Either way it completes only after them.
#pragma once

#include <atomic>
#include <cstdint>
#include <span>

#include "backends/queue.h"
#include "task/task.h"

namespace gantry::task {

/// Where a task's work ends. This layer only passes it on.
struct Handover {
  const void* device = nullptr;  ///< Null for a predecessor that is complete.
  backend::SyncPoint end;
  uint64_t epoch = 0;  ///< Of the device's mappings, when the work was planned.
  uint32_t depth = 0;  ///< The length of the chain that ends with it.
};

/// Follows the edges of a target task's node, and is followed by a Handover for each edge.
struct HeadStart {
  Handover own;
  std::atomic<uint32_t> awaited = 0;  ///< Like the node's blockers, but a handover counts too.
  std::atomic<uintptr_t> waiter = 0;  ///< A backend::Continuation, or kCaughtUp.

  static constexpr uintptr_t kCaughtUp = 1;

  Handover* received() { return reinterpret_cast<Handover*>(this + 1); }
};

/// The routine of a target task need not call the runtime: a false `if` clause gets one that runs
/// the region on the host. So a task has a head start only if its routine has been vouched for, by
/// an earlier task whose work could have followed a handover.
void vouch_for_routine(Task& task);
bool is_vouched_for(Task& task);

/// Whether any has been. Until then, no task pays for any of this.
inline constinit std::atomic<bool> has_vouched = false;

/// For when code is unloaded, since other code may take its addresses.
void forget_routines();

/// One for each predecessor of a task that has a head start. Otherwise none.
std::span<const Handover> handovers_for(Task& task);

/// For the task's own code. Successors learn of it when that code ends.
void leave_handover(Task& task, const Handover& handover);

/// Returns false if the task's predecessors are complete. Otherwise `next` resumes when they are.
bool resume_after_predecessors(Task& task, backend::Continuation& next);

/// For the current task, which turns out to have work for the host, and may have a head start.
void wait_for_predecessors();

/// Called once the predecessors of a task with a head start are complete.
void catch_up(Task& task);

}  // namespace gantry::task
