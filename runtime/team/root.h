// The threads that come to the runtime from outside: how they begin, end, pause and fork.
#pragma once

#include "events/events.h"

namespace gantry::team {

/// Makes the calling thread, which has no task, an initial thread until it ends.
[[gnu::cold]] void adopt_this_thread(events::Thread::Kind kind = events::Thread::Kind::kInitial);

/// Called once, in the first thread to be adopted and before any event. It may use the runtime.
inline constinit void (*start_tools)() = nullptr;

/// Ends the idle threads of the runtime and of its backends. Then, unless the calling thread is
/// inside a region, tells a tool that it has ended too, although it may go on using the runtime.
void end_threads_for_tool();

/// Completes the tasks of the calling thread, unless it is inside a region.
void finish_own_tasks();

/// Makes exit(0) finish the exiting thread's deferred work before it runs any of the exit handlers
/// and destructors registered so far.
void finish_work_at_exit();

/// A hard pause: ends the workers that the calling thread and the pool hold.
void stop_workers();

/// Around fork. The child keeps only the calling thread, and starts workers afresh.
void lock_for_fork();
void resume_after_fork(bool in_child);

}  // namespace gantry::team
