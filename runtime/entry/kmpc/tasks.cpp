// Tasks, taskloops, taskgroups and task reductions.
#include "abi/tasks.h"

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "abi/export.h"
#include "abi/location.h"
#include "entry/dependences.h"
#include "events/listener.h"
#include "offload/notes.h"
#include "task/completion.h"
#include "task/group.h"
#include "task/scheduler.h"
#include "task/taskloop.h"
#include "team/current.h"

namespace gantry::entry {
namespace {

using task::Task;

void begin_taskgroup(const abi::Location* where, events::Caller caller,
                     bool is_of_worksharing = false) {
  team::current();
  task::begin_group(where, caller).is_of_worksharing = is_of_worksharing;
}

struct Timing {
  bool is_deferred;
  bool has_own_group;
};

void run_taskloop(const task::Pattern& pattern, int64_t stride, task::Granularity granularity,
                  Timing timing, events::Caller caller) {
  const abi::Location* where = pattern.task.tool.where;
  if (timing.has_own_group) begin_taskgroup(where, caller);
  task::start_taskloop(pattern, stride, granularity, timing.is_deferred, caller);
  if (timing.has_own_group) task::end_group(where, caller);
}

std::vector<abi::TaskReduction> modernise(const abi::OldTaskReduction* items, int32_t count) {
  std::vector<abi::TaskReduction> result;
  for (const abi::OldTaskReduction& item : std::span(items, count)) {
    result.push_back({.shared = item.shared,
                      .original = nullptr,
                      .size = item.size,
                      .initialize = item.initialize,
                      .destroy = item.destroy,
                      .combine = item.combine,
                      .flags = item.flags});
  }
  return result;
}

}  // namespace

GANTRY_API abi::TaskBody* __kmpc_omp_task_alloc(const abi::Location* where, int32_t /*thread*/,
                                                uint32_t flags, size_t body_bytes,
                                                size_t shared_bytes, abi::TaskRoutine routine) {
  team::current();
  Task& task = task::create(flags, body_bytes, shared_bytes, routine);
  if (events::kAreCompiledIn) task.tool.where = where;
  if ((flags & abi::kProxyTask) != 0) [[unlikely]] {
    task::detach(task);
  }
  return task.body();
}

GANTRY_API abi::TaskBody* __kmpc_omp_target_task_alloc(const abi::Location* where,
                                                       int32_t /*thread*/, uint32_t flags,
                                                       size_t body_bytes, size_t shared_bytes,
                                                       abi::TaskRoutine routine,
                                                       int64_t /*device*/) {
  team::current();
  Task& task =
      task::create(flags, body_bytes, shared_bytes + offload::notes::bytes_for_task(), routine);
  offload::notes::copy_to(task.body());
  if (events::kAreCompiledIn) task.tool.where = where;
  task::make_target_task(task);
  return task.body();
}

GANTRY_API int32_t __kmpc_omp_task(const abi::Location* /*where*/, int32_t /*thread*/,
                                   abi::TaskBody* body) {
  task::start(Task::of(body), GANTRY_CALLER);
  return 0;
}

GANTRY_API int32_t __kmpc_omp_task_with_deps(const abi::Location* /*where*/, int32_t /*thread*/,
                                             abi::TaskBody* body, int32_t count,
                                             const abi::Dependence* dependences, int32_t more_count,
                                             const abi::Dependence* more) {
  task::start(Task::of(body), DependenceList(count, dependences, more_count, more).all(),
              GANTRY_CALLER);
  return 0;
}

GANTRY_API void __kmpc_omp_task_begin_if0(const abi::Location* /*where*/, int32_t /*thread*/,
                                          abi::TaskBody* body) {
  task::begin_undeferred(Task::of(body), GANTRY_CALLER);
}

GANTRY_API void __kmpc_omp_task_complete_if0(const abi::Location* /*where*/, int32_t /*thread*/,
                                             abi::TaskBody* body) {
  task::end_undeferred(Task::of(body));
}

// The affinity clause is a hint, and a task already starts on the thread that made its data.
GANTRY_API int32_t __kmpc_omp_reg_task_with_affinity(const abi::Location* /*where*/,
                                                     int32_t /*thread*/, abi::TaskBody* /*body*/,
                                                     int32_t /*count*/, const void* /*ranges*/) {
  return 0;
}

GANTRY_API void* __kmpc_task_allow_completion_event(const abi::Location* /*where*/,
                                                    int32_t /*thread*/, abi::TaskBody* body) {
  task::detach(Task::of(body));
  return &Task::of(body);
}

GANTRY_API void __kmpc_proxy_task_completed_ooo(abi::TaskBody* body) {
  team::current();
  task::fulfil(Task::of(body));
}

GANTRY_API int32_t __kmpc_omp_taskwait(const abi::Location* where, int32_t /*thread*/) {
  team::current();
  events::during(
      events::Wait{.kind = events::Wait::Kind::kTaskwait, .where = where, .caller = GANTRY_CALLER},
      [] { task::wait_for_children(); });
  return 0;
}

GANTRY_API void __kmpc_omp_wait_deps(const abi::Location* where, int32_t /*thread*/, int32_t count,
                                     const abi::Dependence* dependences, int32_t more_count,
                                     const abi::Dependence* more) {
  team::current();
  task::wait_for(DependenceList(count, dependences, more_count, more).all(), where, GANTRY_CALLER);
}

GANTRY_API void __kmpc_omp_taskwait_deps_51(const abi::Location* where, int32_t /*thread*/,
                                            int32_t count, const abi::Dependence* dependences,
                                            int32_t more_count, const abi::Dependence* more,
                                            int32_t nowait) {
  const DependenceList list(count, dependences, more_count, more);
  team::current();
  if (nowait == 0) return task::wait_for(list.all(), where, GANTRY_CALLER);
  task::start_empty(list.all(), GANTRY_CALLER);
}

GANTRY_API int32_t __kmpc_omp_taskyield(const abi::Location* /*where*/, int32_t /*thread*/,
                                        int32_t /*end_part*/) {
  team::current();
  events::during(events::Yield{GANTRY_CALLER}, [] { task::yield(); });
  return 0;
}

GANTRY_API void __kmpc_taskgroup(const abi::Location* where, int32_t /*thread*/) {
  begin_taskgroup(where, GANTRY_CALLER);
}

GANTRY_API void __kmpc_end_taskgroup(const abi::Location* where, int32_t /*thread*/) {
  task::end_group(where, GANTRY_CALLER);
}

GANTRY_API void __kmpc_taskloop_5(const abi::Location* /*where*/, int32_t /*thread*/,
                                  abi::TaskBody* pattern, int32_t condition, uint64_t* lower,
                                  uint64_t* upper, int64_t stride, int32_t nogroup, int32_t clause,
                                  uint64_t value, int32_t strict, abi::TaskDuplicator duplicator) {
  run_taskloop(
      {Task::of(pattern), lower, upper, task::Pattern::Limit::kIncluded, duplicator}, stride,
      {.kind = static_cast<task::Granularity::Kind>(clause), .value = value, .strict = strict != 0},
      {.is_deferred = condition != 0, .has_own_group = nogroup == 0}, GANTRY_CALLER);
}

GANTRY_API void __kmpc_taskloop(const abi::Location* /*where*/, int32_t /*thread*/,
                                abi::TaskBody* pattern, int32_t condition, uint64_t* lower,
                                uint64_t* upper, int64_t stride, int32_t nogroup, int32_t clause,
                                uint64_t value, abi::TaskDuplicator duplicator) {
  run_taskloop({Task::of(pattern), lower, upper, task::Pattern::Limit::kIncluded, duplicator},
               stride, {.kind = static_cast<task::Granularity::Kind>(clause), .value = value},
               {.is_deferred = condition != 0, .has_own_group = nogroup == 0}, GANTRY_CALLER);
}

GANTRY_API void* __kmpc_taskred_init(int32_t /*thread*/, int32_t count,
                                     const abi::TaskReduction* items) {
  return &task::add_reductions(std::span(items, count));
}

GANTRY_API void* __kmpc_task_reduction_init(int32_t /*thread*/, int32_t count,
                                            const abi::OldTaskReduction* items) {
  return &task::add_reductions(modernise(items, count));
}

// With the task modifier each thread reduces its own tasks into its private copy, and the
// construct's ordinary reduction then combines those.
GANTRY_API void* __kmpc_taskred_modifier_init(const abi::Location* where, int32_t /*thread*/,
                                              int32_t is_worksharing, int32_t count,
                                              const abi::TaskReduction* items) {
  begin_taskgroup(where, GANTRY_CALLER, is_worksharing != 0);
  return &task::add_reductions(std::span(items, count));
}

GANTRY_API void* __kmpc_task_reduction_modifier_init(const abi::Location* where, int32_t /*thread*/,
                                                     int32_t is_worksharing, int32_t count,
                                                     const abi::OldTaskReduction* items) {
  begin_taskgroup(where, GANTRY_CALLER, is_worksharing != 0);
  return &task::add_reductions(modernise(items, count));
}

GANTRY_API void __kmpc_task_reduction_modifier_fini(const abi::Location* where, int32_t /*thread*/,
                                                    int32_t /*is_worksharing*/) {
  task::end_group(where, GANTRY_CALLER);
}

GANTRY_API void* __kmpc_task_reduction_get_th_data(int32_t /*thread*/, task::Group* group,
                                                   void* variable) {
  team::current();
  return task::reduction_copy(group, variable);
}

}  // namespace gantry::entry
