// Running a task's code, and all that follows from its end.
#pragma once

#include "task/arena.h"
#include "task/task.h"

namespace gantry::task {

/// Counts a new task among its parent's children. Only the parent's thread may call it.
void adopt(Task& task);

/// Runs an adopted task on the calling thread. Afterwards the task may be gone.
void run(Task& task);

/// The same for a task that has waited in a queue.
void run_dequeued(Task& task);

/// The same for a new child of the current task, which is adopted only if it outlasts its code.
void run_new(Task& task);

/// The same. Returns true if nothing is left of the task but its record, which the caller then
/// owns.
bool run_new_and_keep(Task& task);

/// The two halves of run_new(), without the first call to the task's routine. enter() returns the
/// task that it suspends; its other arguments are for tools.
Task* enter(Task& task, void* frame, events::Invoker invoker);
void leave_new(Task& task);

struct Released;

/// Hands target tasks to their devices at once, for no thread of their team may be free to.
void submit(Released& targets);

/// For the creator of a task with a head start, if it finds that the predecessors are complete.
void end_head_start(Task& task);

/// Makes a new task wait for an event as well as for its code.
void hold_for_event(Task& task);

/// As in Task::creator.
inline const void* this_thread() { return &running; }

/// omp_fulfill_event. Any thread that has a current task may call it. It runs no other task,
/// because the caller may hold a lock or be a driver's callback.
void fulfil(Task& task);

/// If the current task is a deferred target task, makes it wait for release_from_device() as well
/// as for its code, and returns it. Otherwise the construct must be done before its call returns.
Task* hold_for_device();

/// Any thread that has a current task may call it.
void release_from_device(Task& task);

}  // namespace gantry::task
