#include "task/group.h"

#include "base/diagnostics.h"
#include "events/data_events.h"
#include "events/listener.h"
#include "task/scheduler.h"

namespace gantry::task {

namespace {

std::unique_ptr<Group> close_group(const abi::Location* where, events::Caller caller) {
  const events::Scope scope(
      events::Wait{.kind = events::Wait::Kind::kTaskgroup, .where = where, .caller = caller});
  Task& self = *running.task;
  std::unique_ptr<Group> group(self.group);
  help_until(base::Wait::kTaskgroup,
             [&] { return group->subtrees_here + group->subtrees_elsewhere.load() == 0; });
  events::data::raise(events::data::Wait{nullptr});
  self.group = group->outer;
  return group;
}

}  // namespace

Group& begin_group(const abi::Location* where, events::Caller caller) {
  events::raise(events::TaskgroupOpened{.where = where, .caller = caller});
  Task& self = *running.task;
  self.group = new Group(self, self.group);
  return *self.group;
}

void end_group(const abi::Location* where, events::Caller caller) {
  const std::unique_ptr<Group> group = close_group(where, caller);
  if (group->reductions == nullptr) return;
  const events::Scope scope(events::Reduction{.where = where, .caller = caller});
  group->reductions->combine();
}

void abandon_group() { close_group(nullptr, {}); }

Group& add_reductions(std::span<const abi::TaskReduction> items) {
  Group& group = *running.task->group;
  group.reductions = std::make_unique<Reductions>(items, running.seat->arena->size());
  return group;
}

void* reduction_copy(Group* innermost, void* variable) {
  Task& self = *running.task;
  const Seat& seat = *running.seat;
  for (Group* group = innermost != nullptr ? innermost : self.group; group != nullptr;
       group = group->outer) {
    if (group->reductions == nullptr) continue;
    // A device goes on using its copy while the thread runs other tasks, and the thread that
    // starts a target task need not be one of the team.
    const bool shares_with_thread = !self.is_target && seat.arena == group->owner->arena;
    const uint32_t user = shares_with_thread ? seat.index : Reductions::kExclusive;
    if (void* copy = group->reductions->copy_for(variable, user, self.copies_to_fold)) return copy;
  }
  fail_for_unknown_reduction(variable);
}

void fail_for_unknown_reduction(void* variable) {
  base::fail(
      "an in_reduction clause names a variable (at %p) that no enclosing task_reduction clause, or "
      "reduction clause with the task modifier, names",
      variable);
}

bool is_cancelled(const Task& task) {
  if (task.arena->is_cancelled.load()) return true;
  for (const Group* group = task.group; group != nullptr; group = group->outer) {
    if (group->is_cancelled.load()) return true;
  }
  return false;
}

}  // namespace gantry::task
