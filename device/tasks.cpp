// Tasks. Each runs at once on the thread that makes it, unless it depends on a detached one.
#include "abi/tasks.h"

#include "abi/ident.h"
#include "events.h"
#include "heap.h"

namespace gantry::device {
namespace {

using abi::Location;
using abi::TaskBody;

/// Clang's record follows it, and then the shared variables' addresses.
struct alignas(64) Task {
  size_t bytes;
  uint32_t flags;
  Place outer;
  events::Entry* event;
  bool is_running;
  bool has_more;  ///< An untied task has asked to be resumed.

  static Task& of(TaskBody* body) { return reinterpret_cast<Task*>(body)[-1]; }
  TaskBody* body() { return reinterpret_cast<TaskBody*>(this + 1); }
};

Task& allocate(size_t bytes) {
  return *static_cast<Task*>(heap::allocate(bytes, "a task", alignof(Task)));
}

void enter(Task& task) {
  Place place = state::place().with(Place::kInExplicitTask).with(Place::kHasEvents, false);
  if ((task.flags & abi::kFinalTask) != 0) place = place.with(Place::kInFinalTask);
  task.outer = state::place();
  state::set_place(place);
  task.is_running = true;
}

void destroy(Task& task) {
  if ((task.flags & abi::kTaskHasDestructors) != 0)
    task.body()->destructors(gpu::thread_id(), task.body());
  heap::free(&task);
}

void finish(Task& task) {
  while (task.has_more) {
    task.has_more = false;
    task.body()->routine(gpu::thread_id(), task.body());
  }
  const bool has_events = state::place().has(Place::kHasEvents);
  state::set_place(has_events ? task.outer.with(Place::kHasEvents) : task.outer);
  destroy(task);
}

void run(Task& task) {
  task.has_more = true;
  if (task.is_running) return;
  enter(task);
  finish(task);
}

enum class Division : uint8_t { kNone, kGrainSize, kTaskCount };

/// Runs a copy of `pattern` whose bounds, at `lower` and `upper` in the pattern, are different.
void run_part(Task& pattern, uint64_t* lower, uint64_t* upper, uint64_t first, uint64_t last,
              abi::TaskDuplicator duplicate) {
  Task& task = allocate(pattern.bytes);
  __builtin_memcpy(&task, &pattern, pattern.bytes);
  const ptrdiff_t shift = reinterpret_cast<char*>(&task) - reinterpret_cast<char*>(&pattern);
  const auto moved = [&](void* address) {
    return reinterpret_cast<uint64_t*>(static_cast<char*>(address) + shift);
  };
  task.body()->shareds = moved(pattern.body()->shareds);
  *moved(lower) = first;
  *moved(upper) = last;
  if (duplicate != nullptr) duplicate(task.body(), pattern.body(), last == *upper ? 1 : 0);
  run(task);
}

}  // namespace

GANTRY_API TaskBody* __kmpc_omp_task_alloc(const Location* /*where*/, int32_t /*thread*/,
                                           uint32_t flags, size_t body_bytes, size_t shared_bytes,
                                           abi::TaskRoutine routine) {
  body_bytes = divide_up(body_bytes, heap::kAlignment) * heap::kAlignment;
  const size_t bytes = sizeof(Task) + body_bytes + shared_bytes;
  Task& task = allocate(bytes) = {.bytes = bytes, .flags = flags};
  task.body()->shareds = reinterpret_cast<char*>(task.body()) + body_bytes;
  task.body()->routine = routine;
  task.body()->part = 0;
  return task.body();
}

GANTRY_API int32_t __kmpc_omp_task(const Location* /*where*/, int32_t /*thread*/, TaskBody* body) {
  Task& task = Task::of(body);
  if (task.event != nullptr && !task.is_running) events::add(task.event, {}, nullptr, nullptr);
  run(task);
  return 0;
}

GANTRY_API int32_t __kmpc_omp_task_with_deps(const Location* /*where*/, int32_t /*thread*/,
                                             TaskBody* body, uint32_t count,
                                             const abi::Dependence* first, int32_t /*more_count*/,
                                             const void* /*more*/) {
  Task& task = Task::of(body);
  if (events::is_blocked({first, count})) {
    events::add(
        task.event, {first, count}, [](void* blocked) { run(*static_cast<Task*>(blocked)); },
        &task);
    return 0;
  }
  if (task.event != nullptr) events::add(task.event, {first, count}, nullptr, nullptr);
  run(task);
  return 0;
}

GANTRY_API void __kmpc_omp_task_begin_if0(const Location* /*where*/, int32_t /*thread*/,
                                          TaskBody* body) {
  Task& task = Task::of(body);
  if (task.event != nullptr) events::add(task.event, {}, nullptr, nullptr);
  enter(task);
}

GANTRY_API void __kmpc_omp_task_complete_if0(const Location* /*where*/, int32_t /*thread*/,
                                             TaskBody* body) {
  finish(Task::of(body));
}

GANTRY_API events::Entry* __kmpc_task_allow_completion_event(const Location* /*where*/,
                                                             int32_t /*thread*/, TaskBody* body) {
  return Task::of(body).event = events::make_event();
}

GANTRY_API void __kmpc_taskloop_5(const Location* /*where*/, int32_t /*thread*/, TaskBody* pattern,
                                  int32_t /*condition*/, uint64_t* lower, uint64_t* upper,
                                  int64_t stride, int32_t /*nogroup*/, int32_t clause,
                                  uint64_t value, int32_t is_strict,
                                  abi::TaskDuplicator duplicate) {
  // Compilers count a taskloop from zero, and give an empty one a negative bound.
  const bool is_empty = static_cast<int64_t>(*upper - *lower) < 0;
  const uint64_t count = is_empty ? 0 : (*upper - *lower) / stride + 1;
  const auto division = static_cast<Division>(clause);
  value = max<uint64_t>(value, 1);
  uint64_t tasks = 1;
  if (division == Division::kTaskCount) tasks = min(value, count);
  const bool has_grains = division == Division::kGrainSize && !abi::taskloop_may_be_empty(count);
  if (has_grains) tasks = max<uint64_t>(count / value, 1);
  const bool is_exact = has_grains && is_strict != 0;
  for (uint64_t done = 0, index = 0; done < count; ++index) {
    const uint64_t size =
        is_exact ? min(value, count - done) : count / tasks + (index < count % tasks ? 1 : 0);
    run_part(Task::of(pattern), lower, upper, *lower + done * stride,
             *lower + (done + size - 1) * stride, duplicate);
    done += size;
  }
  destroy(Task::of(pattern));
}

GANTRY_API void __kmpc_taskloop(const Location* where, int32_t thread, TaskBody* pattern,
                                int32_t condition, uint64_t* lower, uint64_t* upper, int64_t stride,
                                int32_t nogroup, int32_t clause, uint64_t value,
                                abi::TaskDuplicator duplicate) {
  __kmpc_taskloop_5(where, thread, pattern, condition, lower, upper, stride, nogroup, clause, value,
                    0, duplicate);
}

GANTRY_API int32_t __kmpc_omp_reg_task_with_affinity(const Location* /*where*/, int32_t /*thread*/,
                                                     TaskBody* /*body*/, int32_t /*count*/,
                                                     const void* /*ranges*/) {
  return 0;
}

}  // namespace gantry::device
