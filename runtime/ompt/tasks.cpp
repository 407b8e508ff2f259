// The callbacks for explicit tasks and their dependences.
#include <dlfcn.h>
#include <array>

#include "base/small_vector.h"
#include "ompt/callbacks.h"
#include "ompt/host_listener.h"

namespace gantry::entry::ompt {
namespace {

using DependenceList = base::SmallVector<ompt_dependence_t, 8>;

/// A task outside any parallel region runs as soon as it can, and Score-P has no room to defer it.
int flags_of(events::TaskTraits traits, const Activation& outer) {
  const bool is_outside_regions = (outer.implicit->flags & ompt_task_initial) != 0;
  traits.is_undeferred |= events::are_synchronous && is_outside_regions;
  return (traits.is_target ? ompt_task_target : ompt_task_explicit) |
         (traits.is_undeferred ? ompt_task_undeferred : 0) |
         (traits.is_untied ? ompt_task_untied : 0) | (traits.is_final ? ompt_task_final : 0);
}

// Clang passes `out` as `inout`, except for omp_all_memory, where it passes neither.
ompt_dependence_type_t type_of(const abi::Dependence& dependence) {
  using abi::Dependence;
  if ((dependence.kind & Dependence::kAllMemory) != 0) return ompt_dependence_type_inout_all_memory;
  if (dependence.kind == Dependence::kIn) return ompt_dependence_type_in;
  if (dependence.kind == Dependence::kInOut) return ompt_dependence_type_inout;
  if (dependence.kind == Dependence::kMutexInOutSet) return ompt_dependence_type_mutexinoutset;
  return dependence.kind == Dependence::kInOutSet ? ompt_dependence_type_inoutset
                                                  : ompt_dependence_type_out;
}

void report_dependences(ompt_data_t* task, const DependenceList& list, const abi::Location* where) {
  call<ompt_callback_dependences_t>(ompt_callback_dependences, {.where = where}, task, list.data(),
                                    static_cast<int>(list.size()));
}

void report_creation(events::TaskRecord& task, int flags,
                     std::span<const abi::Dependence> dependences, const Entered& entered) {
  const Activation& parent = entered.task();
  call<ompt_callback_task_create_t>(ompt_callback_task_create, {.where = task.where}, parent.data,
                                    &parent.frame, data_of(task.data), flags,
                                    dependences.empty() ? 0 : 1, entered.code());
  if (dependences.empty() || !is_registered(ompt_callback_dependences)) return;
  DependenceList list;
  for (const abi::Dependence& dependence : dependences) {
    list.push_back(
        {.variable = {.value = dependence.address}, .dependence_type = type_of(dependence)});
  }
  report_dependences(data_of(task.data), list, task.where);
}

/// APEX reads the next task's data even where OpenMP says that there is none.
ompt_data_t* no_next_task() {
  static constinit ompt_data_t empty{};
  const auto callback = registered<ompt_callback_task_schedule_t>(ompt_callback_task_schedule);
  static void* const of_apex = dlsym(RTLD_DEFAULT, "apex_task_schedule");
  return callback != nullptr && reinterpret_cast<void*>(callback) == of_apex ? &empty : nullptr;
}

void report_schedule(ompt_data_t* prior, ompt_task_status_t status, ompt_data_t* next,
                     const abi::Location* where) {
  call<ompt_callback_task_schedule_t>(ompt_callback_task_schedule, {.where = where}, prior, status,
                                      next != nullptr ? next : no_next_task());
}

}  // namespace

bool HostListener::wants_edges() const { return is_registered(ompt_callback_task_dependence); }

void HostListener::on(const events::TaskCreated& created) {
  const Entered entered(created.caller);
  entered.task().newest_child = created.task;
  entered.task().creating_frame = created.caller.frame;
  report_creation(*created.task, flags_of(created.traits, entered.task()), created.dependences,
                  entered);
}

void HostListener::on(const events::TaskEdge& edge) {
  call<ompt_callback_task_dependence_t>(ompt_callback_task_dependence, {.where = edge.sink->where},
                                        data_of(edge.source->data), data_of(edge.sink->data));
}

void HostListener::on(const events::TaskEntered& entered) {
  Activation& suspended = activation();
  const bool is_just_made = std::exchange(suspended.newest_child, nullptr) == entered.task;
  const bool is_in_creating_call = is_just_made && !entered.is_resumed;
  suspended.enter(Frame::of(is_in_creating_call ? suspended.creating_frame : entered.call.frame,
                            entered.call.invoker));

  Activation& task = prepare_activation();
  task.data = data_of(entered.task->data);
  task.flags = flags_of(entered.traits, suspended);
  task.code = return_address_in(entered.call.function);
  task.where = entered.task->where;
  task.variables = entered.variables;
  task.ancestor = &suspended;
  task.implicit = suspended.implicit;
  task.state = task.working_state = suspended.working_state;
  task.set_exit(Frame::of(entered.call.frame, entered.call.invoker));
  push_activation();
  ompd_bp_task_begin();
  report_schedule(suspended.data, suspended.is_yielding ? ompt_task_yield : ompt_task_switch,
                  task.data, task.where);

  const events::Iterations iterations = entered.task->of_taskloop;
  if (iterations.count == 0) return;
  ompt_dispatch_chunk_t chunk{.start = iterations.first, .iterations = iterations.count};
  call<ompt_callback_dispatch_t>(ompt_callback_dispatch, {.where = task.where}, task.region(),
                                 task.data, ompt_dispatch_taskloop_chunk,
                                 ompt_data_t{.ptr = &chunk});
}

void HostListener::on(const events::TaskLeft& left) {
  constexpr std::array kOutcomes = {ompt_task_complete, ompt_task_cancel, ompt_task_detach,
                                    ompt_task_switch};
  Activation& task = activation();
  if (task.ancestor == nullptr) return;  // The tool was finalized meanwhile.
  ompd_bp_task_end();
  task.frame.exit_frame.ptr = nullptr;
  report_schedule(task.data, pick(kOutcomes, left.outcome), task.ancestor->data, task.where);
  pop_activation();
  activation().leave();
}

void HostListener::on(const events::TaskFulfilled& fulfilled) {
  activation().newest_child = nullptr;  // This call may run it, not the one that made it.
  const bool is_late = fulfilled.when == events::TaskFulfilled::When::kAfter;
  report_schedule(data_of(fulfilled.task->data),
                  is_late ? ompt_task_late_fulfill : ompt_task_early_fulfill, nullptr,
                  fulfilled.task->where);
}

void HostListener::on(Moment moment, const events::DependenceWait& wait) {
  const Entered entered(wait.caller);
  Activation& task = entered.task();
  if (moment == Moment::kBegin) {
    task.enter(Frame::of_runtime(wait.caller.frame));
    report_creation(*wait.stand_in, ompt_task_taskwait | ompt_task_undeferred | ompt_task_mergeable,
                    wait.dependences, entered);
    return task.set_state(ompt_state_wait_taskwait, task.data);
  }
  task.resume_work();
  report_schedule(data_of(wait.stand_in->data), ompt_taskwait_complete, nullptr,
                  wait.stand_in->where);
  task.leave();
}

void HostListener::on(Moment moment, const events::Yield& yield) {
  Activation& task = activation();
  task.is_yielding = moment == Moment::kBegin;
  task.is_yielding ? task.enter(Frame::of_runtime(yield.caller.frame)) : task.leave();
}

void HostListener::on(const events::Doacross& doacross) {
  if (!is_registered(ompt_callback_dependences)) return;
  const bool is_sink = doacross.kind == events::Doacross::Kind::kSink;
  DependenceList list;
  for (const int64_t index : doacross.iteration) {
    list.push_back(
        {.variable = {.value = static_cast<uint64_t>(index)},
         .dependence_type = is_sink ? ompt_dependence_type_sink : ompt_dependence_type_source});
  }
  report_dependences(activation().data, list, doacross.where);
}

}  // namespace gantry::entry::ompt
