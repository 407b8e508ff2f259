#include "task/scheduler.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "backends/progress.h"
#include "base/invariant.h"
#include "base/settings.h"
#include "base/slab.h"
#include "base/stack.h"
#include "base/wait.h"
#include "events/data_events.h"
#include "events/listener.h"
#include "task/completion.h"
#include "task/dependence_graph.h"
#include "task/dependence_table.h"
#include "task/reports.h"
#include "task/throttle.h"

namespace gantry::task {
namespace {

// How many children a task queues when the stack is too deep to run them at once.
constexpr int64_t kDeepBacklog = 256;

constexpr uint32_t kLongChain = 1024;  // In ancestors.

/// The compiler passes an undeferred task's dependences to a wait of their own, between making the
/// task and starting it. If the task is detached, later siblings must still wait for it.
constinit thread_local Task* unstarted_detached = nullptr;

DependenceTable& dependences_of(Task& parent) {
  if (parent.dependences == nullptr) parent.dependences = new DependenceTable;
  return *parent.dependences;
}

[[gnu::always_inline]] Task& allocate_child(size_t bytes) {
  Task& parent = *running.task;
  if (parent.depth >= base::kDeepNesting) base::require_stack_to_nest("tasks", parent.depth);
  return *new (base::slab::allocate(bytes)) Task{.icvs = parent.icvs,
                                                 .parent = &parent,
                                                 .group = parent.group,
                                                 .depth = parent.depth + 1,
                                                 .arena = running.seat->arena,
                                                 .bytes = bytes,
                                                 .tool = {}};
}

[[gnu::always_inline]] void announce(Task& task, std::span<const abi::Dependence> dependences,
                                     events::Caller caller) {
  if (events::are_heard()) report_creation(task, dependences, caller);
  if (task.has_holds) unstarted_detached = nullptr;
}

[[gnu::always_inline]] void announce_undeferred(Task& task, events::Caller caller) {
  if (task.is_target) [[unlikely]] {
    task.is_target = false;
  }
  if (events::are_heard()) task.is_undeferred = true;
  announce(task, {}, caller);
}

/// Whether enough tasks are queued to keep the team busy, so that a new one had better run now.
bool has_backlog(Seat& seat, const Task& task) {
  if (task.has_priority) return seat.arena->inbox.size() >= seat.backlog_limit;
  return seat.deque.holds_at_least(seat.backlog_limit);
}

bool may_nest(Seat& seat, const Task& task) {
  if (task.depth == 1) seat.start_nesting_here();
  return seat.may_nest_here();
}

bool should_run_now(Seat& seat, const Task& task) {
  return has_backlog(seat, task) && may_nest(seat, task);
}

/// The newest task, which keeps the caches warm and a tree's frontier small. But in a long chain of
/// tasks it is the oldest, since those left behind keep every later link in memory.
Task* take_own(Seat& seat, Filter wanted) {
  Task* newest = seat.deque.pop(running.task->floor);
  if (newest == nullptr || newest->depth < kLongChain) return newest;
  Task* oldest = seat.deque.steal(sync::Effort::kThorough, wanted);
  if (oldest == nullptr) return newest;
  seat.arena->push(seat, *newest);
  return oldest;
}

/// Runs one ready task, if there is any.
bool run_one(Seat& seat, sync::Effort effort, Filter wanted) {
  Arena& arena = *seat.arena;
  Task* task =
      arena.inbox.size() > 0 ? arena.inbox.take(running.task->inbox_floor, wanted) : nullptr;
  if (task == nullptr) task = take_own(seat, wanted);
  if (task != nullptr) {
    run_dequeued(*task);
    return true;
  }
  if (effort == sync::Effort::kQuick && seat.pace.is_resting()) return false;
  task = arena.steal(seat, effort, wanted);
  if (task == nullptr) return false;
  const base::Nanoseconds start = base::now();
  const auto bottom = seat.deque.bottom();
  run_dequeued(*task);
  if (seat.deque.bottom() == bottom) seat.pace.note_loot(start);
  return true;
}

/// Not between regions, where a tool knows of no task that a target task could take over from.
bool poll_devices() {
  if (events::are_heard() && !events::listener->knows_current_task()) return false;
  return backend::Pollable::poll_all();
}

/// A thread that is alone may never reach another scheduling point, so before its implicit task
/// goes on it runs whatever was queued for lack of stack.
[[gnu::noinline]] void drain_if_alone(Seat& seat) {
  if (running.task->depth > 0 || seat.arena->size() > 1) return;
  while (Task* queued = take_own(seat, [](const Task& /*any*/) { return true; }))
    run_dequeued(*queued);
}

[[gnu::always_inline]] void run_now(Seat& seat, Task& task) {
  run_new(task);
  if (seat.backlog_limit == 0) drain_if_alone(seat);
}

/// Queues an adopted task that is ready, or runs it.
[[gnu::noinline]] void dispatch(Seat& seat, Task& task) {
  Task& parent = *running.task;
  if (task.is_target) {
    run(task);
    return throttle(parent);
  }
  if (should_run_now(seat, task)) {
    run(task);
    return drain_if_alone(seat);
  }
  if (task.has_priority) {
    seat.arena->post(task);
    return throttle(parent);
  }
  // Too deep in the stack for that, a producer makes room by running its previous task. The new one
  // may be the next link of a chain, which would nest deeper still.
  if (seat.deque.bottom() - parent.floor >= kDeepBacklog && has_backlog(seat, task)) {
    if (Task* previous = seat.deque.pop(parent.floor)) run_dequeued(*previous);
  }
  seat.arena->push(seat, task);
}

[[gnu::noinline]] void run_included(Task& task, events::Caller caller) {
  run_undeferred(task, caller);
}

/// Like dispatch(), with a short way for the two usual outcomes.
[[gnu::always_inline]] void start_deferred(Task& task, events::Caller caller) {
  announce(task, {}, caller);
  Seat& seat = *running.seat;
  if (!task.is_target && !task.has_priority) [[likely]] {
    if (!has_backlog(seat, task)) {
      adopt(task);
      return seat.arena->push(seat, task);
    }
    if (may_nest(seat, task)) return run_now(seat, task);
  }
  adopt(task);
  dispatch(seat, task);
}

[[gnu::noinline]] void wait_for_incomplete_children(Task& self) {
  Seat& seat = *running.seat;
  // The usual case, without the set-up for a real wait: the children are still in the deque.
  do {
    Task* task = seat.arena->inbox.size() == 0 ? seat.deque.pop(self.floor) : nullptr;
    if (task == nullptr) {
      return help_until(base::Wait::kChildren, [&] { return self.incomplete_children() == 0; });
    }
    if (task->parent == &self) [[likely]] {
      run(*task);
    } else {
      run_dequeued(*task);
    }
  } while (self.incomplete_children() != 0);
}

/// `waiter` is who waits, for a tool.
void wait_for_conflicts(std::span<const abi::Dependence> dependences, events::TaskRecord& waiter) {
  Predecessors predecessors;
  dependences_of(*running.task).find_all_conflicts(dependences, predecessors);
  if (!predecessors.empty()) {
    if (events::are_heard()) report_edges(predecessors, waiter);
    DependenceNode& node = make_node(nullptr, predecessors);
    activate(node);
    help_until(base::Wait::kDependences, [&] { return node.blockers.load() == 0; });
    free_node(node);
  }
  events::data::raise(events::data::Dependences{running.task, nullptr, dependences});
}

}  // namespace

[[gnu::always_inline]] Task& create(uint32_t flags, size_t body_bytes, size_t shared_bytes,
                                    abi::TaskRoutine routine) {
  body_bytes = (body_bytes + alignof(void*) - 1) & ~(alignof(void*) - 1);
  Task& task = allocate_child(sizeof(Task) + body_bytes + shared_bytes);
  task.is_final = task.parent->is_final || (flags & abi::kFinalTask) != 0;
  task.is_untied = (flags & abi::kTiedTask) == 0;
  task.has_destructors = (flags & abi::kTaskHasDestructors) != 0;
  task.has_priority =
      (flags & abi::kTaskHasPriority) != 0 && base::settings().max_task_priority > 0;
  abi::TaskBody& body = *task.body();
  body.shareds = shared_bytes == 0 ? nullptr : reinterpret_cast<std::byte*>(&body) + body_bytes;
  body.routine = routine;
  body.part = 0;
  return task;
}

Task& duplicate(Task& pattern) {
  Task& task = allocate_child(pattern.bytes);
  task.is_final = pattern.is_final;
  task.is_untied = pattern.is_untied;
  task.tool.where = pattern.tool.where;
  task.has_destructors = pattern.has_destructors;
  task.has_priority = pattern.has_priority;
  renew(task, pattern);
  return task;
}

// Its two counts of children may be anything, but their sum is zero.
[[gnu::always_inline]] void renew(Task& task, Task& pattern) {
  task.icvs = task.parent->icvs;
  task.lock_tag = 0;
  std::memcpy(task.body(), pattern.body(), pattern.bytes - sizeof(Task));
  if (auto* shareds = static_cast<std::byte*>(pattern.body()->shareds)) {
    task.body()->shareds =
        reinterpret_cast<std::byte*>(&task) + (shareds - reinterpret_cast<std::byte*>(&pattern));
  }
}

void discard(Task& task) {
  if (task.has_destructors) task.body()->destructors(thread_number, task.body());
  base::slab::release(&task, task.bytes);
}

[[gnu::always_inline]] void start(Task& task, events::Caller caller) {
  if (&task == running.task) {
    // Untied tasks stay on their thread, which OpenMP allows and which keeps their counts plain.
    task.wants_next_part = true;
    return;
  }
  running.task->is_final ? run_included(task, caller) : start_deferred(task, caller);
}

void enqueue(Task& task, events::Caller caller) {
  announce(task, {}, caller);
  adopt(task);
  running.seat->arena->push(*running.seat, task);
  throttle(*running.task);
}

void start(Task& task, std::span<const abi::Dependence> dependences, events::Caller caller) {
  Task& parent = *running.task;
  Seat& seat = *running.seat;
  DependenceTable& table = dependences_of(parent);
  if (parent.is_final) task.is_undeferred = true;
  announce(task, dependences, caller);
  events::data::raise(events::data::Dependences{&parent, &task, dependences});
  if (parent.is_final) [[unlikely]] {
    wait_for_conflicts(dependences, task.tool);
  }

  Predecessors predecessors;
  const bool is_exclusive = table.find_predecessors(dependences, predecessors);
  const bool ends_with_its_code = !task.has_holds && !task.is_target;
  if (predecessors.empty() && !is_exclusive && ends_with_its_code &&
      (parent.is_final || should_run_now(seat, task))) {
    return run_now(seat, task);  // It is complete before any later sibling could depend on it.
  }
  if (events::are_heard()) report_edges(predecessors, task.tool);
  adopt(task);
  DependenceNode& node = make_node(&task, predecessors);
  table.record(dependences, node);
  if (!activate(node)) return throttle(parent);
  if (!parent.is_final) return dispatch(seat, task);
  task.is_target = false;
  run(task);
}

void start_empty(std::span<const abi::Dependence> dependences, events::Caller caller) {
  Task& task = create(0, sizeof(abi::TaskBody), 0,
                      [](int32_t /*thread*/, abi::TaskBody* /*body*/) { return 0; });
  task.is_target = !events::are_synchronous;  // So that whoever releases it also runs it.
  start(task, dependences, caller);
}

void detach(Task& task) {
  hold_for_event(task);
  events::data::raise(events::data::Detachment{.task = &task, .is_fulfilled = false});
  unstarted_detached = &task;
}

[[gnu::always_inline]] void run_undeferred(Task& task, events::Caller caller) {
  announce_undeferred(task, caller);
  run_new(task);
}

[[gnu::always_inline]] void begin_undeferred(Task& task, events::Caller caller) {
  announce_undeferred(task, caller);
  enter(task, caller.frame, events::Invoker::kProgram);
}

[[gnu::always_inline]] void end_undeferred(Task& task) { leave_new(task); }

[[gnu::always_inline]] void wait_for_children() {
  Task& self = *running.task;
  if (self.incomplete_children() != 0) wait_for_incomplete_children(self);
  GANTRY_ASSERT(running.task == &self, "a wait for children has ended in another task");
  if (self.dependences != nullptr) self.dependences->clear();
  events::data::raise(events::data::Wait{&self});
}

void wait_for(std::span<const abi::Dependence> dependences, const abi::Location* where,
              events::Caller caller) {
  Task* detached = std::exchange(unstarted_detached, nullptr);
  events::TaskRecord stand_in{.where = where};
  events::during(
      events::DependenceWait{.stand_in = &stand_in, .dependences = dependences, .caller = caller},
      [&] { wait_for_conflicts(dependences, stand_in); });
  if (detached == nullptr) return;
  DependenceNode& node = make_node(detached, {});
  dependences_of(*running.task).record(dependences, node);
  activate(node);
}

void wait_for_descendants() {
  Task& self = *running.task;
  help_until(base::Wait::kTasksAtBarrier, [&] { return !self.has_live_descendants(); });
  GANTRY_ASSERT(self.incomplete_children() == 0, "a task with no descendants has a child");
  if (self.dependences != nullptr) delete std::exchange(self.dependences, nullptr);
  events::data::raise(events::data::Wait{nullptr});
}

void yield() {
  const Task& self = *running.task;
  const auto is_descendant = [&](const Task& task) { return task.descends_from(self); };
  if (!run_one(*running.seat, sync::Effort::kQuick, is_descendant)) backend::Pollable::poll_all();
}

void detail::help_until(base::Wait what, base::FunctionRef<bool()> done,
                        base::Nanoseconds deadline) {
  const Task& self = *running.task;
  Seat& seat = *running.seat;
  Arena& arena = *seat.arena;
  // A task that appears after the wait is over may belong to a region not yet begun here.
  const auto wanted = [&](const Task& task) {
    return !done() && (base::is_at_barrier(what) || task.descends_from(self));
  };
  base::Backoff backoff(arena.bell(), deadline, what);
  do {
    const auto effort = backoff.is_last_look() ? sync::Effort::kThorough : sync::Effort::kQuick;
    if ((arena.has_had_tasks() && run_one(seat, effort, wanted)) || poll_devices()) {
      backoff.reset();
    } else {
      backoff.wait();
    }
  } while (!done() && !backoff.has_expired());
}

base::Lock::Tag lock_tag() {
  static constinit std::atomic<uint64_t> tags_issued = 0;
  Task& self = *running.task;
  if (self.lock_tag == 0) {
    // Relaxed: the numbers need only differ.
    self.lock_tag = tags_issued.fetch_add(1, std::memory_order_relaxed) % (kThreadTag - 2) + 2;
  }
  return self.lock_tag;
}

}  // namespace gantry::task
