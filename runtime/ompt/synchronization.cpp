// The callbacks for barriers and other waits, mutexes, reductions, cancellation and errors.
#include <array>
#include <cstring>

#include "ompt/callbacks.h"
#include "ompt/host_listener.h"
#include "ompt/inquiry.h"

namespace gantry::entry::ompt {
namespace {

using WaitKind = events::Wait::Kind;
using MutexKind = events::MutexWait::Kind;

struct WaitNames {
  ompt_sync_region_t region;
  ompt_state_t state;
};

constexpr auto kWaits = std::to_array<WaitNames>({
    {ompt_sync_region_barrier_explicit, ompt_state_wait_barrier_explicit},
    {ompt_sync_region_barrier_implicit_workshare, ompt_state_wait_barrier_implicit_workshare},
    {ompt_sync_region_barrier_implicit_parallel, ompt_state_wait_barrier_implicit_parallel},
    {ompt_sync_region_barrier_teams, ompt_state_wait_barrier_teams},
    {ompt_sync_region_barrier_implementation, ompt_state_wait_barrier_implementation},
    {ompt_sync_region_taskwait, ompt_state_wait_taskwait},
    {ompt_sync_region_taskgroup, ompt_state_wait_taskgroup},
});

struct MutexNames {
  ompt_mutex_t kind;
  ompt_state_t state;
  MutexImplementation implementation;
};

constexpr auto kMutexes = std::to_array<MutexNames>({
    {ompt_mutex_lock, ompt_state_wait_lock, kFutex},
    {ompt_mutex_test_lock, ompt_state_wait_lock, kFutex},
    {ompt_mutex_nest_lock, ompt_state_wait_lock, kFutex},
    {ompt_mutex_test_nest_lock, ompt_state_wait_lock, kFutex},
    {ompt_mutex_critical, ompt_state_wait_critical, kFutex},
    {ompt_mutex_ordered, ompt_state_wait_ordered, kTurnCounter},
});

ompt_wait_id_t wait_id(const void* mutex) { return reinterpret_cast<ompt_wait_id_t>(mutex); }

}  // namespace

void HostListener::on(Moment moment, const events::Wait& wait) {
  Activation& task = activation();
  const WaitNames names = pick(kWaits, wait.kind);
  const bool is_barrier = wait.kind < WaitKind::kTaskwait;
  const bool is_last =
      wait.kind == WaitKind::kRegionBarrier || wait.kind == WaitKind::kTeamsBarrier;
  const events::RegionRecord* region = is_last ? task.binding.record : nullptr;
  const auto report = [&](ompt_callbacks_t event) {
    // OpenMP gives the end of a region's last barrier no region, which could be gone by then.
    call<ompt_callback_sync_region_t>(
        event, {.where = region != nullptr ? region->where : wait.where}, names.region,
        endpoint(moment), is_last && moment == Moment::kEnd ? nullptr : task.region(), task.data,
        region != nullptr ? region->code : task.in_program(wait.caller.code));
  };

  if (moment == Moment::kEnd) {
    report(ompt_callback_sync_region_wait);
    report(ompt_callback_sync_region);
    task.resume_work();
    return task.leave();
  }
  if (is_barrier) end_loop(wait.caller);  // A cancelled loop jumps straight here.
  if (is_last) task.frame.exit_frame.ptr = nullptr;
  task.enter(Frame::of_runtime(wait.caller.frame));
  task.set_state(names.state, is_barrier ? task.region() : task.data);
  if (wait.kind != WaitKind::kTaskgroup) report(ompt_callback_sync_region);
  report(ompt_callback_sync_region_wait);
}

void HostListener::on(const events::TaskgroupOpened& group) {
  const Entered entered(group.caller);
  const Activation& task = entered.task();
  call<ompt_callback_sync_region_t>(ompt_callback_sync_region, {.where = group.where},
                                    ompt_sync_region_taskgroup, ompt_scope_begin, task.region(),
                                    task.data, entered.code());
}

void HostListener::on(Moment moment, const events::Reduction& reduction) {
  const Entered entered(reduction.caller);
  Activation& task = entered.task();
  if (moment == Moment::kBegin) task.set_state(ompt_state_work_reduction);
  call<ompt_callback_sync_region_t>(ompt_callback_reduction, {.where = reduction.where},
                                    ompt_sync_region_reduction, endpoint(moment), task.region(),
                                    task.data, entered.code());
  if (moment == Moment::kEnd) task.resume_work();
}

void HostListener::on(Moment moment, const events::MutexWait& wait) {
  Activation& task = activation();
  const MutexNames names = pick(kMutexes, wait.kind);
  const void* code = task.in_program(wait.caller.code);
  if (moment == Moment::kBegin) {
    task.enter(Frame::of_runtime(wait.caller.frame));
    task.set_state(names.state, wait.mutex);
    return call<ompt_callback_mutex_acquire_t>(ompt_callback_mutex_acquire, {.where = wait.where},
                                               names.kind, wait.hint, names.implementation,
                                               wait_id(wait.mutex), code);
  }
  task.resume_work();
  if (wait.depth == 1) {
    call<ompt_callback_mutex_t>(ompt_callback_mutex_acquired, {.where = wait.where}, names.kind,
                                wait_id(wait.mutex), code);
  } else if (wait.depth > 1) {
    call<ompt_callback_nest_lock_t>(ompt_callback_nest_lock, {}, ompt_scope_begin,
                                    wait_id(wait.mutex), code);
  }
  task.leave();
}

void HostListener::on(const events::MutexChange& change) {
  using Step = events::MutexChange::Step;
  const Entered entered(change.caller);
  const MutexNames names = pick(kMutexes, change.kind);
  const ompt_wait_id_t id = wait_id(change.mutex);
  if (change.step == Step::kMade) {
    call<ompt_callback_mutex_acquire_t>(ompt_callback_lock_init, {}, names.kind, change.hint,
                                        names.implementation, id, entered.code());
  } else if (change.step == Step::kStillHeld) {
    call<ompt_callback_nest_lock_t>(ompt_callback_nest_lock, {}, ompt_scope_end, id,
                                    entered.code());
  } else {
    call<ompt_callback_mutex_t>(
        change.step == Step::kReleased ? ompt_callback_mutex_released : ompt_callback_lock_destroy,
        {.where = change.where}, names.kind, id, entered.code());
  }
}

void HostListener::on(const events::Cancel& cancel) {
  constexpr std::array kSteps = {ompt_cancel_activated, ompt_cancel_detected,
                                 ompt_cancel_discarded_task};
  constexpr std::array<int, 5> kKinds = {0, ompt_cancel_parallel, ompt_cancel_loop,
                                         ompt_cancel_sections, ompt_cancel_taskgroup};
  const Entered entered(cancel.caller);
  call<ompt_callback_cancel_t>(ompt_callback_cancel, {.where = cancel.where}, entered.task().data,
                               pick(kSteps, cancel.step) | pick(kKinds, cancel.kind),
                               entered.code());
}

void HostListener::on(const events::Flush& flush) {
  const Entered entered(flush.caller);
  call<ompt_callback_flush_t>(ompt_callback_flush, {.where = flush.where}, &this_thread.data,
                              entered.code());
}

void HostListener::on(const events::Error& error) {
  const Entered entered(error.caller);
  call<ompt_callback_error_t>(ompt_callback_error, {.where = error.where},
                              error.is_fatal ? ompt_fatal : ompt_warning, error.message,
                              std::strlen(error.message), entered.code());
}

}  // namespace gantry::entry::ompt
