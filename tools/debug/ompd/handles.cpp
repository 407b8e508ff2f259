// The OMPD routines that lead from one thread, region or task to another.
#include "tools/debug/ompd/handles.h"

#include <algorithm>

using namespace gantry;
using namespace gantry::ompd;

namespace {

// The kinds of thread identifier, from OpenMP's "Additional Definitions".
constexpr ompd_thread_id_t kPthread = 0;
constexpr ompd_thread_id_t kLwp = 1;

uint64_t id_of(const team::ListedThread& thread, ompd_thread_id_t kind, ompd_size_t size) {
  if (kind != kPthread && kind != kLwp) throw Failure{ompd_rc_unsupported};
  if (size != sizeof(uint64_t) && (kind != kLwp || size != sizeof(pid_t)))
    throw Failure{ompd_rc_bad_input};
  return kind == kLwp ? thread.id : thread.handle;
}

Task current_task(const ompd_thread_handle_t& thread) {
  if (thread.program.is_idle(thread.object)) throw Failure{ompd_rc_unavailable};
  return thread.program.tasks_of(thread.object).front();
}

template <class Handle>
ompd_rc_t compare(const Handle* one, const Handle* other, int* order) {
  return answer({one, other, order},
                [&] { *order = (one->object > other->object) - (one->object < other->object); });
}

template <class Handle>
ompd_rc_t release(const Handle* handle) {
  return answer({handle}, [&] { delete handle; });
}

}  // namespace

ompd_rc_t ompd_get_thread_handle(ompd_address_space_handle_t* space, ompd_thread_id_t kind,
                                 ompd_size_t size, const void* id, ompd_thread_handle_t** thread) {
  return answer({space, id, thread}, [&] {
    for (const Thread one : space->program.threads()) {
      const uint64_t own = id_of(*space->program.read(one), kind, size);
      // LLVM's plugin for gdb passes the kernel's number for a thread, as either kind.
      const uint64_t number = id_of(*space->program.read(one), kLwp, size);
      if (std::memcmp(&own, id, size) != 0 && std::memcmp(&number, id, size) != 0) continue;
      *thread = new ompd_thread_handle_t{space->program, one};
      return;
    }
    throw Failure{ompd_rc_unavailable};
  });
}

ompd_rc_t ompd_get_thread_id(ompd_thread_handle_t* thread, ompd_thread_id_t kind, ompd_size_t size,
                             void* id) {
  return answer({thread, id}, [&] {
    const uint64_t own = id_of(*thread->program.read(thread->object), kind, size);
    std::memcpy(id, &own, size);
  });
}

ompd_rc_t ompd_get_thread_in_parallel(ompd_parallel_handle_t* region, int number,
                                      ompd_thread_handle_t** thread) {
  return answer({region, thread}, [&] {
    const Program& program = region->program;
    *thread = new ompd_thread_handle_t{
        program, available(program.thread_of(program.implicit_task(region->object, number)))};
  });
}

ompd_rc_t ompd_get_curr_parallel_handle(ompd_thread_handle_t* thread,
                                        ompd_parallel_handle_t** region) {
  return answer({thread, region}, [&] {
    *region =
        new ompd_parallel_handle_t{thread->program, thread->program.team_of(current_task(*thread))};
  });
}

ompd_rc_t ompd_get_enclosing_parallel_handle(ompd_parallel_handle_t* region,
                                             ompd_parallel_handle_t** enclosing) {
  return answer({region, enclosing}, [&] {
    const Program& program = region->program;
    const team::Member* parent = available(program.read(region->object)->region().parent);
    *enclosing = new ompd_parallel_handle_t{program, program.team_of(&parent->implicit_task)};
  });
}

ompd_rc_t ompd_get_task_parallel_handle(ompd_task_handle_t* task, ompd_parallel_handle_t** region) {
  return answer({task, region}, [&] {
    *region = new ompd_parallel_handle_t{task->program, task->program.team_of(task->object)};
  });
}

ompd_rc_t ompd_get_curr_task_handle(ompd_thread_handle_t* thread, ompd_task_handle_t** task) {
  return answer({thread, task}, [&] {
    *task = new ompd_task_handle_t{thread->program, current_task(*thread), thread->object};
  });
}

ompd_rc_t ompd_get_generating_task_handle(ompd_task_handle_t* task,
                                          ompd_task_handle_t** generating) {
  return answer({task, generating}, [&] {
    const Program& program = task->program;
    Task parent = program.read(task->object)->parent;
    if (parent == nullptr) {
      Copy<team::Team> team = program.read(program.team_of(task->object));
      parent = program.read(&team->member(0).outer)->task;
    }
    *generating = new ompd_task_handle_t{program, available(parent), task->likely_thread};
  });
}

ompd_rc_t ompd_get_scheduling_task_handle(ompd_task_handle_t* task,
                                          ompd_task_handle_t** scheduling) {
  return answer({task, scheduling}, [&] {
    const Thread thread = available(task->program.thread_of(task->object, task->likely_thread));
    const std::vector<Task> tasks = task->program.tasks_of(thread);
    const auto below = std::ranges::find(tasks, task->object) + 1;
    if (below >= tasks.end()) throw Failure{ompd_rc_unavailable};
    *scheduling = new ompd_task_handle_t{task->program, *below, thread};
  });
}

ompd_rc_t ompd_get_task_in_parallel(ompd_parallel_handle_t* region, int number,
                                    ompd_task_handle_t** task) {
  return answer({region, task}, [&] {
    *task = new ompd_task_handle_t{region->program,
                                   region->program.implicit_task(region->object, number)};
  });
}

ompd_rc_t ompd_thread_handle_compare(ompd_thread_handle_t* one, ompd_thread_handle_t* other,
                                     int* order) {
  return compare(one, other, order);
}

ompd_rc_t ompd_rel_thread_handle(ompd_thread_handle_t* handle) { return release(handle); }

ompd_rc_t ompd_parallel_handle_compare(ompd_parallel_handle_t* one, ompd_parallel_handle_t* other,
                                       int* order) {
  return compare(one, other, order);
}

ompd_rc_t ompd_rel_parallel_handle(ompd_parallel_handle_t* handle) { return release(handle); }

ompd_rc_t ompd_task_handle_compare(ompd_task_handle_t* one, ompd_task_handle_t* other, int* order) {
  return compare(one, other, order);
}

ompd_rc_t ompd_rel_task_handle(ompd_task_handle_t* handle) { return release(handle); }
