// The callbacks for threads, parallel regions, leagues and worksharing.
#include <array>
#include <utility>

#include "base/sanitizer.h"
#include "ompt/callbacks.h"
#include "ompt/host_listener.h"

namespace gantry::entry::ompt {
namespace {

using events::Invoker;

int flags_of(const events::Parallel& parallel) {
  const bool is_league = parallel.kind == events::Parallel::Kind::kLeague;
  return static_cast<int>((is_league ? ompt_parallel_league : ompt_parallel_team) |
                          (parallel.invoker == Invoker::kRuntime ? ompt_parallel_invoker_runtime
                                                                 : ompt_parallel_invoker_program));
}

// Archer orders the threads of a team with their region, but not the teams of a league.
const void* start_of(const events::RegionRecord& league) { return &league.data; }
const void* end_of(const events::RegionRecord& league) { return &league.code; }

void bind_implicit(Activation& task, const events::ImplicitTask& event) {
  task.flags = ompt_task_implicit;
  task.state = task.working_state = ompt_state_work_parallel;
  task.binding = {.region = data_of(event.region->data),
                  .record = event.region,
                  .team_size = event.count,
                  .thread_number = event.index,
                  .index = event.index};
}

// Tools take an initial task's region for its own, and may overwrite the data. So each team of a
// league gets a copy of the league's.
void bind_initial(Activation& task, const events::ImplicitTask& event) {
  task.flags = ompt_task_initial;
  task.binding = {.region = &task.binding.own_region, .record = event.region, .index = 1};
  if (event.region == nullptr) return;
  task.binding.own_region = *data_of(event.region->data);
  task.binding.index = event.index;
  base::sanitizer::acquire(start_of(*event.region));
}

void begin_implicit_task(const events::ImplicitTask& event) {
  const Activation* below = find_activation();
  Activation& task = prepare_activation();
  event.kind == events::ImplicitTask::Kind::kImplicit ? bind_implicit(task, event)
                                                      : bind_initial(task, event);
  const events::RegionRecord* region = event.region;
  task.data = data_of(event.task->data);
  *task.data = {};
  task.implicit = &task;
  task.ancestor = region != nullptr ? static_cast<const Activation*>(region->encountering) : below;
  task.code = region != nullptr && event.call.function == nullptr
                  ? region->code
                  : return_address_in(event.call.function);
  task.set_exit(Frame::of(event.call.frame, event.call.invoker));
  push_activation();
  if (task.flags == ompt_task_implicit && event.index == 0) ompd_bp_parallel_begin();
  ompd_bp_task_begin();
  call<ompt_callback_implicit_task_t>(ompt_callback_implicit_task,
                                      {.where = region != nullptr ? region->where : nullptr},
                                      ompt_scope_begin, task.binding.region, task.data, event.count,
                                      task.binding.index, task.flags);
}

void end_implicit_task() {
  Activation& task = activation();
  const events::RegionRecord* region = task.binding.record;
  ompd_bp_task_end();
  if (task.flags == ompt_task_implicit && task.binding.index == 0) ompd_bp_parallel_end();
  task.frame.exit_frame.ptr = nullptr;
  call<ompt_callback_implicit_task_t>(
      ompt_callback_implicit_task, {.where = region != nullptr ? region->where : nullptr},
      ompt_scope_end, nullptr, task.data, 0U, task.binding.index, task.flags);
  if (task.flags == ompt_task_initial && region != nullptr) {
    base::sanitizer::release(end_of(*region));
  }
  pop_activation();
}

void report_work(int kind, events::Moment moment, uint64_t count, const abi::Location* where,
                 const Entered& entered) {
  const Activation& task = entered.task();
  call<ompt_callback_work_t>(ompt_callback_work, {.where = where}, static_cast<ompt_work_t>(kind),
                             endpoint(moment), task.region(), task.data, count, entered.code());
}

}  // namespace

bool HostListener::knows_current_task() const { return find_activation() != nullptr; }

void HostListener::on(Moment moment, const events::Thread& thread) {
  if (moment == Moment::kBegin) {
    constexpr std::array kKinds = {ompt_thread_initial, ompt_thread_worker, ompt_thread_other};
    this_thread.data = {};
    this_thread.is_announced = true;
    ompd_bp_thread_begin();
    return call<ompt_callback_thread_begin_t>(ompt_callback_thread_begin, {},
                                              pick(kKinds, thread.kind), &this_thread.data);
  }
  if (this_thread.is_announced) {
    ompd_bp_thread_end();
    call<ompt_callback_thread_end_t>(ompt_callback_thread_end, {}, &this_thread.data);
  }
  this_thread.is_announced = false;
  free_activations();
}

void HostListener::on(Moment moment, const events::Parallel& parallel) {
  Activation& task = activation();
  events::RegionRecord& region = *parallel.region;
  const bool is_league = parallel.kind == events::Parallel::Kind::kLeague;
  if (moment == Moment::kEnd) {
    if (is_league) base::sanitizer::acquire(end_of(region));
    call<ompt_callback_parallel_end_t>(ompt_callback_parallel_end, {.where = region.where},
                                       data_of(region.data), task.data, flags_of(parallel),
                                       region.code);
    task.resume_work();
    return task.leave();
  }
  task.enter(Frame::of(parallel.caller.frame, parallel.invoker));
  task.set_state(ompt_state_overhead);
  region = {.encountering = &task,
            .code = task.in_program(parallel.caller.code),
            .where = parallel.where};
  call<ompt_callback_parallel_begin_t>(ompt_callback_parallel_begin, {.where = region.where},
                                       task.data, &task.frame, data_of(region.data),
                                       parallel.requested, flags_of(parallel), region.code);
  if (is_league) base::sanitizer::release(start_of(region));
}

void HostListener::on(Moment moment, const events::ImplicitTask& implicit) {
  if (moment == Moment::kBegin) return begin_implicit_task(implicit);
  end_loop({});
  end_implicit_task();
}

void HostListener::end_loop(events::Caller caller) {
  if (activation().loop.kind == 0) return;
  const Entered entered(caller);
  const Activation::OpenLoop loop = std::exchange(entered.task().loop, {});
  report_work(loop.kind, Moment::kEnd, loop.count, loop.where, entered);
}

void HostListener::on(Moment moment, const events::Loop& loop) {
  end_loop(loop.caller);
  if (moment == Moment::kEnd) return;
  constexpr std::array kKinds = {ompt_work_loop_static, ompt_work_loop_dynamic,
                                 ompt_work_loop_guided, ompt_work_loop_other,
                                 ompt_work_sections,    ompt_work_distribute};
  const Entered entered(loop.caller);
  entered.task().loop = {.kind = pick(kKinds, loop.kind), .count = loop.count, .where = loop.where};
  report_work(entered.task().loop.kind, moment, loop.count, loop.where, entered);
}

void HostListener::on(Moment moment, const events::Work& work) {
  using Kind = events::Work::Kind;
  const Entered entered(work.caller);
  Activation& task = entered.task();
  if (work.kind == Kind::kMasked) {
    return call<ompt_callback_masked_t>(ompt_callback_masked, {.where = work.where},
                                        endpoint(moment), task.region(), task.data, entered.code());
  }
  if (work.kind != Kind::kTaskloop) {
    return report_work(
        work.kind == Kind::kSingleExecutor ? ompt_work_single_executor : ompt_work_single_other,
        moment, work.count, work.where, entered);
  }
  // All of a taskloop is one call.
  moment == Moment::kBegin ? task.enter(Frame::of_runtime(work.caller.frame)) : task.leave();
  report_work(ompt_work_taskloop, moment, work.count, work.where, entered);
}

void HostListener::on(const events::Dispatch& dispatch) {
  if (!is_registered(ompt_callback_dispatch)) return;
  const Entered entered(dispatch.caller);
  const Activation& task = entered.task();
  ompt_dispatch_chunk_t chunk{.start = dispatch.iterations.first,
                              .iterations = dispatch.iterations.count};
  ompt_data_t instance{.ptr = &chunk};
  ompt_dispatch_t kind = ompt_dispatch_ws_loop_chunk;
  if (task.loop.kind == ompt_work_distribute) kind = ompt_dispatch_distribute_chunk;
  if (task.loop.kind == ompt_work_sections) {
    kind = ompt_dispatch_section;
    instance.ptr = const_cast<void*>(entered.code());
  }
  call<ompt_callback_dispatch_t>(ompt_callback_dispatch, {.where = task.loop.where}, task.region(),
                                 task.data, kind, instance);
}

}  // namespace gantry::entry::ompt
