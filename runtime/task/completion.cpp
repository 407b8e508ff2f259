#include "task/completion.h"

#include <utility>

#include "base/invariant.h"
#include "base/settings.h"
#include "base/slab.h"
#include "events/data_events.h"
#include "events/listener.h"
#include "task/dependence_graph.h"
#include "task/dependence_table.h"
#include "task/group.h"
#include "task/head_start.h"
#include "task/reports.h"
#include "task/scheduler.h"
#include "task/submitters.h"

namespace gantry::task {
namespace {

Weight child_weight(const Task& task) { return task.counts_as_child ? kChild : 0; }

void call_code(Task& task) { task.body()->routine(thread_number, task.body()); }

void call_other_parts(Task& task) {
  while (task.wants_next_part) {
    task.wants_next_part = false;
    call_code(task);
  }
}

void free_task(Task& task) { base::slab::release(&task, task.bytes); }

/// Takes `weight` off the parent's count from another thread, or after the parent's code ended.
/// Whoever takes the last of an ended parent's count goes on to report that parent's subtree.
[[gnu::noinline]] void report_atomically(Task* task, Weight weight) {
  for (;;) {
    Task* parent = task->parent;
    base::Bell& bell = task->arena->bell();
    if (weight >= kSubtree) {
      if (task->counts_in_group) task->group->subtrees_elsewhere.fetch_sub(1);
      free_task(*task);
    }
    if (parent->children_elsewhere.fetch_sub(weight) - weight != kEnded) return bell.ring();
    task = parent;
    weight = kSubtree;
  }
}

/// Takes `weight` off the parent's count. Reporting the subtree frees the task.
[[gnu::always_inline]] void report(Task& task, Weight weight) {
  if (task.creator != this_thread() || task.parent->code_has_ended) {
    return report_atomically(&task, weight);
  }
  task.parent->children_here -= weight;
  if (weight < kSubtree) return;
  if (task.counts_in_group) --task.group->subtrees_here;
  free_task(task);
}

/// Hands the count of children over to whichever thread will finish the last of them.
void publish_children(Task& task) {
  GANTRY_ASSERT(!task.code_has_ended, "a task's code has ended twice");
  task.code_has_ended = true;
  const Weight published = task.children_here + kEnded;
  if (task.children_elsewhere.fetch_add(published) + published == kEnded) report(task, kSubtree);
}

/// Whether the completed task ran under the calling thread's scheduler. Only then do its siblings
/// descend from the suspended task, as everything in the thread's deque must.
enum class Origin : uint8_t { kScheduler, kOutside };

/// Target tasks that the calling thread has yet to hand to their devices, while it does so.
constinit thread_local Released* unsubmitted = nullptr;

void drop_hold(Task& task);
void leave(Task& task, Task* suspended);

void submit_one(Task& target, Released& rest) {
  Task* suspended = enter(target, __builtin_frame_address(0), events::Invoker::kRuntime);
  call_code(target);
  // If the region fell back to the host, nobody else would run the tasks it left in this seat.
  help_until(base::Wait::kChildren, [&] { return !target.has_live_descendants(); });
  unsubmitted = &rest;
  leave(target, suspended);
  unsubmitted = nullptr;
}

[[gnu::noinline]] void catch_up_one(Task& target, Released& rest) {
  unsubmitted = &rest;
  catch_up(target);
  drop_hold(target);
  unsubmitted = nullptr;
}

[[gnu::noinline]] void release_successors(Task& task, Origin origin) {
  Arena& arena = *task.arena;
  Seat& seat = *running.seat;
  Released released;
  complete_in_graph(task, released);
  size_t targets = 0;
  for (Task* successor : released.ready) {
    if (successor->is_target) {
      released.ready[targets++] = successor;
    } else if (origin == Origin::kScheduler && !task.is_target && seat.arena == &arena) {
      arena.push(seat, *successor);
    } else {
      arena.post(*successor);
    }
  }
  released.ready.truncate(targets);
  if (targets > 0 || !released.caught_up.empty()) submit(released);
}

void destroy_privates(Task& task) {
  if (task.has_destructors) task.body()->destructors(thread_number, task.body());
}

void drop_hold(Task& task) {
  GANTRY_ASSERT(task.holds.load() > 0, "a task has lost a hold that it had not");
  if (task.holds.fetch_sub(1) != 1) return;
  if (task.is_on_device) destroy_privates(task);
  if (events::are_heard()) report_release(task);
  if (task.node != nullptr) release_successors(task, Origin::kOutside);
  if (task.counts_as_child) report_atomically(&task, kChild);
  if (task.children_elsewhere.fetch_sub(kSubtree) - kSubtree == kEnded) {
    report_atomically(&task, kSubtree);
  }
}

[[gnu::noinline]] void end_code_of_held(Task& task) {
  task.children_here += kSubtree;  // The task's own completion, which drop_hold() takes off.
  publish_children(task);
  if (!task.has_handover) return drop_hold(task);
  Released released;
  hand_over_in_graph(task, released.ready);
  drop_hold(task);  // First, since a successor may wait for this task.
  submit(released);
}

/// A chain of tasks that each end after creating the next would keep every link in memory. So a
/// task that is all that remains of an ended parent takes that parent's place.
void replace_ended_parents(Task& task) {
  while (task.parent->children_elsewhere.load() == kEnded + kSubtree + child_weight(task)) {
    Task& parent = *task.parent;
    if (parent.arena != task.arena) return;
    task.parent = parent.parent;
    task.creator = parent.creator;
    task.depth = parent.depth;
    task.counts_in_group = parent.counts_in_group;
    task.counts_as_child = false;
    free_task(parent);
  }
}

[[gnu::noinline]] void call_unless_cancelled(Task& task) {
  // A skipped task could not pass its event on to whoever would fulfil it.
  if (task.has_holds || task.code_destroys_privates || !is_cancelled(task)) return call_code(task);
  events::raise(events::Cancel{
      .step = events::Cancel::Step::kTaskDiscarded,
      .kind = task.arena->is_cancelled ? abi::CancelKind::kParallel : abi::CancelKind::kTaskgroup});
}

[[gnu::always_inline]] void call_unless_skipped(Task& task) {
  base::settings().cancellation ? call_unless_cancelled(task) : call_code(task);
}

/// Whether all that the end of its code calls for is to tell the parent.
bool ends_simply(const Task& task) {
  return !task.has_holds && !task.has_destructors && task.node == nullptr &&
         task.dependences == nullptr && task.copies_to_fold == nullptr &&
         !task.has_live_descendants() && !events::are_heard();
}

[[gnu::noinline]] void leave_in_full(Task& task, Task* suspended) {
  if (task.copies_to_fold != nullptr) [[unlikely]] {
    const events::Scope scope(events::Reduction{});
    Reductions::fold(task.copies_to_fold);
  }
  if (!task.is_on_device) destroy_privates(task);
  running.task = suspended;
  if (events::are_heard()) report_exit(task);
  delete task.dependences;

  if (task.has_holds) [[unlikely]] {
    return end_code_of_held(task);
  }
  if (task.node != nullptr) release_successors(task, Origin::kScheduler);
  if (!task.has_live_descendants()) return report(task, child_weight(task) + kSubtree);
  if (task.counts_as_child) report(task, kChild);
  publish_children(task);
}

[[gnu::always_inline]] void leave(Task& task, Task* suspended) {
  GANTRY_ASSERT(running.task == &task, "a thread leaves a task that it is not running");
  call_other_parts(task);
  if (!ends_simply(task)) [[unlikely]] {
    return leave_in_full(task, suspended);
  }
  running.task = suspended;
  report(task, child_weight(task) + kSubtree);
}

[[gnu::noinline]] void adopt_and_leave(Task& task) {
  adopt(task);
  leave_in_full(task, task.parent);
}

// The parent is suspended below on this thread, so until now nobody could look at its counts.
// Returns whether the record is free.
[[gnu::always_inline]] bool leave_and_keep(Task& task, Task* parent) {
  GANTRY_ASSERT(running.task == &task, "a thread leaves a task that it is not running");
  call_other_parts(task);
  if (!ends_simply(task)) [[unlikely]] {
    adopt_and_leave(task);
    return false;
  }
  running.task = parent;
  return true;
}

}  // namespace

// Every task takes some of the next steps, so their callers inline them.

[[gnu::always_inline]] void adopt(Task& task) {
  Task& parent = *task.parent;
  task.creator = this_thread();
  GANTRY_ASSERT(!parent.code_has_ended, "a task whose code has ended has a new child");
  parent.children_here += kChild + kSubtree;
  if (task.group != nullptr && task.group->owner == &parent) {
    task.counts_in_group = true;
    ++task.group->subtrees_here;
  }
}

[[gnu::always_inline]] Task* enter(Task& task, void* frame, events::Invoker invoker) {
  GANTRY_ASSERT(running.task != &task && !task.code_has_ended, "a task is run twice");
  task.floor = running.seat->deque.bottom();
  task.inbox_floor = running.seat->arena->inbox.arrivals();
  if (events::are_heard()) report_entry(task, frame, invoker);
  return std::exchange(running.task, &task);
}

[[gnu::always_inline]] void run(Task& task) {
  Task* suspended = enter(task, __builtin_frame_address(0), events::Invoker::kRuntime);
  call_unless_skipped(task);
  leave(task, suspended);
}

[[gnu::always_inline]] bool run_new_and_keep(Task& task) {
  Task* parent = enter(task, __builtin_frame_address(0), events::Invoker::kRuntime);
  call_unless_skipped(task);
  return leave_and_keep(task, parent);
}

[[gnu::always_inline]] void run_new(Task& task) {
  const size_t bytes = task.bytes;
  if (run_new_and_keep(task)) base::slab::release(&task, bytes);
}

[[gnu::always_inline]] void leave_new(Task& task) {
  const size_t bytes = task.bytes;
  if (leave_and_keep(task, task.parent)) base::slab::release(&task, bytes);
}

void run_dequeued(Task& task) {
  if (task.depth > 1) replace_ended_parents(task);
  run(task);
}

// A target task that finishes on the spot releases the next one, so nested calls only add to the
// outermost call's lists.
void submit(Released& targets) {
  if (unsubmitted != nullptr) return unsubmitted->add(targets);
  // Catching up comes first, since a task with a head start may wait for one that has yet to.
  for (;;) {
    if (!targets.caught_up.empty()) [[unlikely]] {
      Task& target = *targets.caught_up.back();
      targets.caught_up.pop_back();
      catch_up_one(target, targets);
    } else if (!targets.ready.empty()) {
      Task& target = *targets.ready.back();
      targets.ready.pop_back();
      submit_one(target, targets);
    } else {
      return;
    }
  }
}

void end_head_start(Task& task) {
  Released released;
  released.caught_up.push_back(&task);
  submit(released);
}

void hold_for_event(Task& task) {
  task.is_detachable = true;
  task.has_holds = true;
  task.holds.fetch_add(1);
  task.arena->unfulfilled_events.fetch_add(1);
}

void fulfil(Task& task) {
  GANTRY_ASSERT(task.holds.load() > 0, "a task that is complete is fulfilled");
  if (events::are_heard()) report_fulfilment(task);
  events::data::raise(events::data::Detachment{.task = &task, .is_fulfilled = true});
  task.arena->unfulfilled_events.fetch_sub(1);
  Released targets;
  Released* outer = std::exchange(unsubmitted, &targets);
  drop_hold(task);
  unsubmitted = outer;
  if (targets.ready.empty() && targets.caught_up.empty()) return;
  if (submitters::hand_over(targets)) return;
  for (Task* target : targets.ready) target->arena->post(*target);
  targets.ready.truncate(0);
  submit(targets);
}

Task* hold_for_device() {
  Task& task = *running.task;
  if (!task.is_target || task.is_on_device) return nullptr;
  task.has_holds = true;
  task.is_on_device = true;
  task.holds.fetch_add(1);
  return &task;
}

void release_from_device(Task& task) { drop_hold(task); }

}  // namespace gantry::task
