// Tasks, taskloops and taskgroups.
#include "entry/gomp/tasks.h"

#include <bit>
#include <cstddef>
#include <cstring>
#include <memory>

#include "abi/export.h"
#include "abi/gcc.h"
#include "base/settings.h"
#include "entry/gomp/clauses.h"
#include "entry/gomp/reductions.h"
#include "entry/gomp/worksharing.h"
#include "events/listener.h"
#include "task/group.h"
#include "task/scheduler.h"
#include "task/taskloop.h"
#include "team/current.h"

namespace gantry::entry::gomp {
namespace {

namespace gcc = abi::gcc;
using task::Task;

bool has(uint32_t flags, gcc::TaskFlag flag) { return (flags & flag) != 0; }

/// A task with room for its variables, but without their values.
[[gnu::always_inline]] inline Task& create(gcc::Function function, const gcc::TaskData& data,
                                           uint32_t flags, int32_t priority) {
  const uint32_t traits = (has(flags, gcc::kUntied) ? 0 : abi::kTiedTask) |
                          (has(flags, gcc::kFinal) ? abi::kFinalTask : 0) |
                          (priority > 0 ? abi::kTaskHasPriority : 0);
  const size_t slack = data.alignment > alignof(gcc::Task) ? data.alignment : 0;
  Task& task = task::create(traits, sizeof(gcc::Task), data.size + slack, gcc::Task::run);
  auto& body = *static_cast<gcc::Task*>(task.body());
  body.function = function;
  body.priority = priority;
  if (slack > 0) body.shareds = __builtin_align_up(body.shareds, data.alignment);
  return task;
}

[[gnu::always_inline]] inline void copy_variables(Task& task, const gcc::TaskData& data) {
  if (data.copier != nullptr) {
    data.copier(task.body()->shareds, data.source);
    task.code_destroys_privates = true;
  } else if (data.size > 0) {
    std::memcpy(task.body()->shareds, data.source, data.size);
  }
}

/// A task that ends before its construct does can use the variables where they are.
[[gnu::always_inline]] inline void run_in_place(gcc::Function function, void* source,
                                                uint32_t flags) {
  Task& task = create(function, {}, flags, 0);
  task.body()->shareds = source;
  task::begin_undeferred(task, {});
  function(source);
  task::end_undeferred(task);
}

[[gnu::noinline]] void start_after(const uintptr_t* list, Task& task, bool is_deferred,
                                   events::Caller caller) {
  Dependences dependences;
  decode_dependences(list, dependences);
  if (is_deferred) return task::start(task, dependences, caller);
  task::wait_for(dependences, nullptr, caller);
  task::run_undeferred(task, caller);
}

/// Apart from GOMP_task, whose two usual cases then need few registers.
[[gnu::noinline]] void start_in_general(gcc::Function function, const gcc::TaskData& data,
                                        bool is_deferred, uint32_t flags,
                                        const uintptr_t* dependences, int32_t priority,
                                        void** event, events::Caller caller) {
  // Such a task could no longer be discarded once its variables were constructed.
  if (data.copier != nullptr && base::settings().cancellation && !has(flags, gcc::kDetached) &&
      task::is_cancelled(team::current_task())) {
    return;
  }
  Task& task = create(function, data, flags, has(flags, gcc::kHasPriority) ? priority : 0);
  if (has(flags, gcc::kDetached)) [[unlikely]] {
    task::detach(task);
    *event = &task;
    if (data.source != nullptr)
      *static_cast<void**>(data.source) = &task;  // The task's own copy of it.
  }
  copy_variables(task, data);
  if (has(flags, gcc::kHasDependences)) {
    return start_after(dependences, task, is_deferred, caller);
  }
  is_deferred ? task::start(task, caller) : task::run_undeferred(task, caller);
}

task::Granularity granularity_of(uint32_t flags, uint64_t value) {
  using Kind = task::Granularity::Kind;
  if (value == 0) return {};
  return {.kind = has(flags, gcc::kHasGrainsize) ? Kind::kGrainsize : Kind::kNumTasks,
          .value = value,
          .strict = has(flags, gcc::kStrict)};
}

gcc::TaskloopHeader& header_of(Task& task) {
  return *static_cast<gcc::TaskloopHeader*>(task.body()->shareds);
}

void run_taskloop(gcc::Function function, const gcc::TaskData& data, uint32_t flags,
                  uint64_t clause, int32_t priority, const team::Space& space,
                  events::Caller caller) {
  team::current();
  const bool has_group = !has(flags, gcc::kNoGroup);
  if (has_group) task::begin_group(nullptr, caller);
  if (has(flags, gcc::kHasReductions)) {
    gcc::Reductions* reductions = static_cast<gcc::TaskloopHeader*>(data.source)->reductions;
    make_copies(*reductions);
    team::current_task().group->gcc_reductions = reductions;
  }
  const task::TaskloopShape loop{.iterations = {.first = space.first, .count = space.count},
                                 .step = space.step,
                                 .granularity = granularity_of(flags, clause),
                                 .is_deferred = has(flags, gcc::kIsDeferred),
                                 .where = nullptr};
  const auto make_task = [&](events::Iterations share, bool /*is_last*/) -> Task& {
    Task& task = create(function, data, flags, priority);
    copy_variables(task, data);
    header_of(task).first = share.first;
    header_of(task).end = share.first + share.count * space.step;
    return task;
  };
  // A bitwise copy would skip constructors, and keeps no alignment beyond a cache line's.
  if (data.copier != nullptr || data.alignment > base::kCacheLine) {
    task::start_tasks(loop, make_task, caller);
  } else {
    Task& pattern = make_task(loop.iterations, true);
    gcc::TaskloopHeader& header = header_of(pattern);
    task::start_copies(loop, {pattern, &header.first, &header.end, task::Pattern::Limit::kExcluded},
                       caller);
  }
  if (has_group) task::end_group(nullptr, caller);
}

}  // namespace

void order_by(const uintptr_t* list, Timing timing, events::Caller caller) {
  Dependences dependences;
  decode_dependences(list, dependences);
  team::current();
  if (dependences.empty()) return;
  if (timing == Timing::kNowait) return task::start_empty(dependences, caller);
  task::wait_for(dependences, nullptr, caller);
}

// Older releases of GCC pass fewer arguments, so each of the last three counts only with its flag.
GANTRY_API void GOMP_task(gcc::Function function, void* source, gcc::Copier copier, size_t size,
                          size_t alignment, abi::gcc::Bool is_deferred, uint32_t flags,
                          const uintptr_t* dependences, int32_t priority, void** event) {
  const Task& parent = team::current_task();
  constexpr uint32_t kRareClauses = gcc::kDetached | gcc::kHasDependences | gcc::kHasPriority;
  if (copier == nullptr && (flags & kRareClauses) == 0) [[likely]] {
    if ((!is_deferred || parent.is_final) && !events::are_heard() && !base::settings().cancellation)
      return run_in_place(function, source, flags);
    if (is_deferred && alignment <= alignof(gcc::Task)) {
      const gcc::TaskData data{source, nullptr, size, alignof(gcc::Task)};
      Task& task = create(function, data, flags, 0);
      copy_variables(task, data);
      return task::start(task, GANTRY_CALLER);
    }
  }
  start_in_general(function, {source, copier, size, alignment}, is_deferred, flags, dependences,
                   priority, event, GANTRY_CALLER);
}

GANTRY_API void GOMP_taskloop(gcc::Function function, void* source, gcc::Copier copier, size_t size,
                              size_t alignment, uint32_t flags, uint64_t clause, int32_t priority,
                              int64_t first, int64_t end, int64_t step) {
  // GCC 12 does not extend the sign of a step down in a narrow unsigned type.
  if (step > 0 && !has(flags, gcc::kAscends)) step |= int64_t{-1} << std::bit_width<uint64_t>(step);
  run_taskloop(function, {source, copier, size, alignment}, flags, clause, priority,
               space_of(first, end, step), GANTRY_CALLER);
}

GANTRY_API void GOMP_taskloop_ull(gcc::Function function, void* source, gcc::Copier copier,
                                  size_t size, size_t alignment, uint32_t flags, uint64_t clause,
                                  int32_t priority, uint64_t first, uint64_t end, uint64_t step) {
  run_taskloop(function, {source, copier, size, alignment}, flags, clause, priority,
               space_of(has(flags, gcc::kAscends), first, end, step), GANTRY_CALLER);
}

GANTRY_API void GOMP_taskwait() {
  team::current();
  events::during(events::Wait{.kind = events::Wait::Kind::kTaskwait, .caller = GANTRY_CALLER},
                 [] { task::wait_for_children(); });
}

GANTRY_API void GOMP_taskwait_depend(const uintptr_t* dependences) {
  order_by(dependences, Timing::kBlocking, GANTRY_CALLER);
}

GANTRY_API void GOMP_taskwait_depend_nowait(const uintptr_t* dependences) {
  order_by(dependences, Timing::kNowait, GANTRY_CALLER);
}

GANTRY_API void GOMP_taskyield() {
  team::current();
  events::during(events::Yield{GANTRY_CALLER}, [] { task::yield(); });
}

GANTRY_API void GOMP_taskgroup_start() {
  team::current();
  task::begin_group(nullptr, GANTRY_CALLER);
}

GANTRY_API void GOMP_taskgroup_end() { task::end_group(nullptr, GANTRY_CALLER); }

}  // namespace gantry::entry::gomp
