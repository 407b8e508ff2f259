#include "team/root.h"

#include <pthread.h>

#include <atomic>
#include <cstdlib>

#include "backends/on_demand_threads.h"
#include "base/diagnostics.h"
#include "base/settings.h"
#include "base/stack.h"
#include "base/wait.h"
#include "events/listener.h"
#include "task/scheduler.h"
#include "team/current.h"
#include "team/thread.h"
#include "team/threadprivate.h"

namespace gantry::team {
namespace {

// How long an ending thread waits for work that may be waiting for that very thread.
constexpr base::Nanoseconds kPatienceAtEnd = base::kSecond;

constinit pthread_once_t started = PTHREAD_ONCE_INIT;
constinit pthread_key_t thread_key{};

constinit std::atomic<int> live_roots = 0;
constinit std::atomic<int> live_backend_threads = 0;
constinit base::Bell backend_thread_ended;
constinit bool is_forked_child = false;

/// The calling thread's member in its implicit region, if it is in no other region or task.
Member* outermost_member() {
  Member* self = static_cast<Member*>(task::running.seat);
  const bool is_outermost = self != nullptr && self->outer.seat == nullptr &&
                            self->team().size() == 1 && task::running.task == &self->implicit_task;
  return is_outermost ? self : nullptr;
}

/// OpenMP promises that an initial thread's tasks are complete when it ends. Returns false, after a
/// warning, if they seem to wait for an event that nobody fulfils or a thread that a fork left out.
bool try_to_finish_tasks(Member& self) {
  const task::Task& initial = self.implicit_task;
  for (;;) {
    const uint32_t before = initial.incomplete_children();
    task::help_until(
        base::Wait::kTasksAtBarrier, [&] { return !initial.has_live_descendants(); },
        base::now() + kPatienceAtEnd);
    if (!initial.has_live_descendants()) return true;
    const uint32_t events = self.team().unfulfilled_events;
    if (initial.incomplete_children() != before || (events == 0 && !is_forked_child)) continue;
    base::warn("a thread is ending with %u tasks incomplete and %u detach events unfulfilled",
               before, events);
    return false;
  }
}

void on_thread_end(void* /*thread*/) {
  Member* self = outermost_member();
  if (self == nullptr) return;  // It ended inside a region, whose other threads still use it.
  if (self->implicit_task.has_live_descendants()) {
    const base::AbandonedStack stack;
    try_to_finish_tasks(*self);
    task::wait_for_descendants();  // Other threads live on, and may yet fulfil the events.
  }
  const bool is_of_backend = Thread::self().kind() == events::Thread::Kind::kOfBackend;
  Thread::destroy();
  // Idle workers would keep the process alive after its main thread has called pthread_exit.
  if (live_roots.fetch_sub(1) == 1) pool::stop_idle_workers();
  // Only now, since a tool must hear of those workers' ends before it is finalised.
  if (is_of_backend) --live_backend_threads;
  backend_thread_ended.ring();
}

// A program that exits with a failure wants to be gone, and may have left its kernels waiting.
void on_process_end(int status, void* /*unused*/) {
  Member* self = outermost_member();
  if (status != 0 || self == nullptr || !self->implicit_task.has_live_descendants()) return;
  const base::AbandonedStack stack;
  // If that fails, whatever runs later starts afresh and does not wait again.
  if (!try_to_finish_tasks(*self)) task::running = {};
}

void start_runtime() {
  const base::Settings& settings = base::settings();

  pthread_key_create(&thread_key, on_thread_end);
  finish_work_at_exit();
  if (settings.display_environment != base::DisplayEnvironment::kOff) {
    base::display_environment(settings.display_environment == base::DisplayEnvironment::kVerbose);
  }
  if (start_tools != nullptr) start_tools();
}

/// Initial threads take the places in turn, so the first is on the first.
Placement place_new_root() {
  static constinit std::atomic<uint32_t> roots = 0;
  const auto places = static_cast<uint32_t>(base::settings().places.size());
  const bool binds = places > 0 && base::settings().icvs.binding != base::Binding::kFalse;
  return {.place = binds ? static_cast<int>(roots.fetch_add(1) % places) : -1,
          .first = 0,
          .count = static_cast<int>(places)};
}

}  // namespace

void adopt_this_thread(events::Thread::Kind kind) {
  const DeviceDefaults& host = defaults_of(kHostDevice);
  if (kind == events::Thread::Kind::kOfBackend) events::is_muted = events::are_synchronous;
  // A worker between regions has a record already: it comes here from a destructor or a signal.
  const bool is_new = !Thread::exists();
  Thread& thread = is_new ? Thread::create(kind) : Thread::self();
  Team& team = thread.push_lone_team();
  team.own_group.defaults = &host;
  team.set_region({.icvs = host.icvs, .group = &team.own_group, .origin = place_new_root()});
  team.enter(team.member(0));
  thread.bind(team.region().origin.place);
  pthread_once(&started, start_runtime);  // Only now, so that a tool finds the thread ready.
  if (is_new) {
    pthread_setspecific(thread_key, &thread);
    ++live_roots;
    if (kind == events::Thread::Kind::kOfBackend) ++live_backend_threads;
    thread.announce();
  }
  events::raise(events::Moment::kBegin,
                events::ImplicitTask{.kind = events::ImplicitTask::Kind::kInitial,
                                     .task = &task::running.task->tool});
}

void finish_own_tasks() {
  if (Member* self = outermost_member()) try_to_finish_tasks(*self);
}

void end_threads_for_tool() {
  const Member* self = outermost_member();
  if (self == nullptr && Thread::exists()) return;
  // A thread that is in the middle of a kernel may never come back.
  const bool may_be_busy = self != nullptr && self->implicit_task.has_live_descendants();
  backend::OnDemandThreads::dismiss_all([&] {
    base::wait_until(
        backend_thread_ended,
        [] {
          return !backend::OnDemandThreads::are_openmp_threads_left() && live_backend_threads == 0;
        },
        base::now() + (may_be_busy ? kPatienceAtEnd / 20 : kPatienceAtEnd));
  });
  if (self == nullptr) return pool::stop_idle_workers();
  stop_workers();
  Thread::self().announce_end();
}

void finish_work_at_exit() { on_exit(on_process_end, nullptr); }

void stop_workers() {
  Thread::self().dismiss_idle_crews();
  pool::stop_idle_workers();
}

void lock_for_fork() {
  threadprivate_lock().lock();
  pool::lock().lock();
}

void resume_after_fork(bool in_child) {
  if (in_child) {
    is_forked_child = true;
    live_roots = Thread::exists() ? 1 : 0;
    live_backend_threads = 0;
    pool::forget_workers();
    base::census::reset_after_fork();
    if (Thread::exists()) Thread::self().abandon_idle_crews();
  }
  pool::lock().unlock();
  threadprivate_lock().unlock();
}

}  // namespace gantry::team
