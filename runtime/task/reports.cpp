#include "task/reports.h"

#include <algorithm>

#include "abi/gcc.h"
#include "base/settings.h"
#include "events/listener.h"
#include "task/group.h"

namespace gantry::task {
namespace {

using Outcome = events::TaskLeft::Outcome;
using State = Turnstile::State;
using When = events::TaskFulfilled::When;

events::TaskTraits traits_of(const Task& task) {
  return {.is_target = task.was_made_as_target,
          .is_undeferred = task.is_undeferred,
          .is_untied = task.is_untied || (task.was_made_as_target && !events::are_synchronous),
          .is_final = task.is_final};
}

events::TaskEntered entry_to(Task& task, void* frame, events::Invoker invoker) {
  return {
      .task = &task.tool,
      .traits = traits_of(task),
      .variables = {reinterpret_cast<std::byte*>(task.body()), task.bytes - sizeof(Task)},
      .call = {.function = abi::gcc::code_of(*task.body()), .frame = frame, .invoker = invoker}};
}

/// A tool may free its data for a complete task, so no later edge may name it.
void stop_edges(Task& task) {
  if (task.node != nullptr) task.node->edges_for_tool.pass(State::kClosed, [] {});
}

void report_completion(Task& task) {
  stop_edges(task);
  const bool is_cut_short = base::settings().cancellation && is_cancelled(task);
  events::raise(events::TaskLeft{is_cut_short ? Outcome::kCancelled : Outcome::kComplete});
}

}  // namespace

void report_creation(Task& task, std::span<const abi::Dependence> dependences,
                     events::Caller caller) {
  events::raise(events::TaskCreated{
      .task = &task.tool, .traits = traits_of(task), .dependences = dependences, .caller = caller});
}

void report_edges(const Predecessors& predecessors, events::TaskRecord& sink) {
  if (!events::listener->wants_edges()) return;
  Predecessors distinct;
  for (DependenceNode* node : predecessors) distinct.push_back(node);
  std::ranges::sort(distinct);
  distinct.truncate(std::unique(distinct.begin(), distinct.end()) - distinct.begin());
  for (DependenceNode* node : distinct) {
    if (node->is_junction) continue;
    node->edges_for_tool.pass(State::kOpen, [&] {
      events::raise(events::TaskEdge{.source = &node->task->tool, .sink = &sink});
    });
  }
}

void report_entry(Task& task, void* frame, events::Invoker invoker) {
  events::raise(entry_to(task, frame, invoker));
}

void report_exit(Task& task) {
  if (!task.has_holds) return report_completion(task);
  if (!task.is_detachable) return events::raise(events::TaskLeft{Outcome::kAwaitsDevice});
  const bool is_first = task.event_for_tool.pass(
      State::kClosedByEnd, [] { events::raise(events::TaskLeft{Outcome::kAwaitsEvent}); });
  if (!is_first) report_completion(task);
}

void report_fulfilment(Task& task) {
  task.event_for_tool.pass(State::kClosed, [&] {
    events::raise(events::TaskFulfilled{.when = When::kBeforeCodeEnded, .task = &task.tool});
  });
}

void report_release(Task& task) {
  if (!task.is_detachable) {
    // A target task is untied, so it may resume on whichever thread sees its device finish.
    events::TaskEntered entry =
        entry_to(task, __builtin_frame_address(0), events::Invoker::kRuntime);
    entry.is_resumed = true;
    events::raise(entry);
    report_completion(task);
  } else if (task.event_for_tool.state() == State::kClosedByEnd) {
    stop_edges(task);
    events::raise(events::TaskFulfilled{.when = When::kAfter, .task = &task.tool});
  }
}

}  // namespace gantry::task
