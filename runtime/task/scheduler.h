// Creating tasks, running them, and waiting while running others.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "abi/tasks.h"
#include "base/function_ref.h"
#include "base/os.h"
#include "events/events.h"
#include "events/listener.h"
#include "task/arena.h"
#include "task/task.h"

namespace gantry::task {

/// Everything here acts for the calling thread's current task, which must exist.

/// A child of the current task, with `body_bytes` for its abi::TaskBody and private variables and
/// `shared_bytes` for the pointers to its shared ones. `flags` are abi::TaskFlag bits.
Task& create(uint32_t flags, size_t body_bytes, size_t shared_bytes, abi::TaskRoutine routine);

/// A bitwise copy of a task that was never started, as another child.
Task& duplicate(Task& pattern);

/// Makes a duplicate that has run, and whose record was kept, a new duplicate of `pattern`.
void renew(Task& task, Task& pattern);

/// Frees a task that was never started.
void discard(Task& task);

/// Says that a new task's code only hands a construct to a device.
inline void make_target_task(Task& task) {
  task.was_made_as_target = true;
  task.is_target = !events::are_synchronous;
}

/// Whether the task's construct may run after its creator has gone on, be it on a thread of the
/// host's for the sake of a tool or the checker.
inline bool is_deferred_target(const Task& task) {
  return task.is_target ||
         (events::are_synchronous && task.was_made_as_target && !task.is_undeferred);
}

/// Makes a new task wait for fulfil() as well as for its code.
void detach(Task& task);

/// Starts a new task: now, or when a thread is free. An untied task passes itself to go on.
void start(Task& task, events::Caller caller);

/// Leaves a new task for any thread, however many others are waiting.
void enqueue(Task& task, events::Caller caller);

/// Like start(), once the earlier siblings that it depends on are complete.
void start(Task& task, std::span<const abi::Dependence> dependences, events::Caller caller);

/// Starts a task that does nothing, so that later siblings can depend on earlier ones through it.
void start_empty(std::span<const abi::Dependence> dependences, events::Caller caller);

/// Runs a new task's code before returning.
void run_undeferred(Task& task, events::Caller caller);

/// The same in two halves, between which the compiled code calls the task's routine itself.
void begin_undeferred(Task& task, events::Caller caller);
void end_undeferred(Task& task);

/// taskwait, without and with depend clauses.
void wait_for_children();
void wait_for(std::span<const abi::Dependence> dependences, const abi::Location* where,
              events::Caller caller);

/// Waits for all the descendants of the current implicit task, and readies it for reuse.
void wait_for_descendants();

/// taskyield: runs one descendant, if one is ready.
void yield();

namespace detail {
void help_until(base::Wait what, base::FunctionRef<bool()> done, base::Nanoseconds deadline);
}

/// Until `done()` or the deadline: runs ready tasks, polls devices, spins, then sleeps. Whoever
/// makes `done()` true must ring the arena's bell. A task suspended anywhere but at a barrier may
/// hold a lock that an unrelated task wants, so OpenMP then allows only its descendants.
template <class Done>
void help_until(base::Wait what, const Done& done, base::Nanoseconds deadline = base::kNever) {
  if (!done()) detail::help_until(what, done, deadline);
}

/// The tag by which nest locks know the current task.
base::Lock::Tag lock_tag();

}  // namespace gantry::task
