#include "team/thread.h"

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <tuple>
#include <utility>

#include "base/settings.h"
#include "base/slab.h"
#include "base/stack.h"
#include "base/thread_id.h"
#include "base/topology.h"
#include "base/wait.h"
#include "events/listener.h"

namespace gantry::team {
namespace {

constinit std::atomic<int> live_threads = 0;

}  // namespace

int Thread::count() { return live_threads.load(); }

Thread& Thread::create(events::Thread::Kind kind) {
  static constinit std::atomic<uint32_t> threads_created = 0;
  own = new Thread;
  ++live_threads;
  task::thread_number = static_cast<int32_t>(threads_created.fetch_add(1) % INT32_MAX);
  own->kind_ = kind;
  task::thread_tag = task::kThreadTag + task::thread_number % (task::kCriticalTag - 1) + 1;
  ListedThread& listed = own->listed_;
  listed = {.id = base::thread_id(),
            .handle = pthread_self(),
            .tag = task::thread_tag,
            .running = &task::running,
            .waiting = &base::Waiting::innermost};
  if (listed.id != getpid()) {
    listed.stack = base::stack_of_this_thread();
    const uintptr_t room =
        reinterpret_cast<uintptr_t>(__builtin_frame_address(0)) - listed.stack.begin;
    task::nesting_bytes = std::min(task::nesting_bytes, room / 4);
  }
  {
    const std::scoped_lock guard(pool::lock());
    listed.next = std::exchange(ListedThread::first, &listed);
  }
  base::census::add_this_thread();
  return *own;
}

void Thread::announce() const { events::raise(events::Moment::kBegin, events::Thread{kind_}); }

void Thread::announce_end() const {
  // A worker has an initial task too if a destructor has used OpenMP.
  if (task::running.seat != nullptr) {
    events::raise(events::Moment::kEnd,
                  events::ImplicitTask{.kind = events::ImplicitTask::Kind::kInitial});
  }
  events::raise(events::Moment::kEnd, events::Thread{kind_});
}

void Thread::destroy() {
  own->threadprivate.destroy_all();
  own->announce_end();
  {
    const std::scoped_lock guard(pool::lock());
    ListedThread** link = &ListedThread::first;
    while (*link != &own->listed_) link = &(*link)->next;
    *link = own->listed_.next;
  }
  delete std::exchange(own, nullptr);
  --live_threads;
  task::running = {};
  base::slab::retire_this_thread();
  base::census::remove_this_thread();
}

void Thread::abandon_idle_crews() {
  live_threads = 1;
  for (size_t i = crews_in_use_; i < crews_.size(); ++i) std::ignore = crews_[i].release();
  dismiss_idle_crews();
}

std::vector<base::StackExtent> Thread::forget_others() {
  std::vector<base::StackExtent> others;
  ListedThread* self = own != nullptr ? &own->listed_ : nullptr;
  for (const ListedThread* one = ListedThread::first; one != nullptr; one = one->next) {
    if (one != self && one->stack != base::StackExtent{}) others.push_back(one->stack);
  }
  ListedThread::first = self;
  if (self != nullptr) {
    self->next = nullptr;
    self->id = base::thread_id();
  }
  return others;
}

void Thread::bind(int place) {
  if (place < 0 || std::exchange(place_, place) == place) return;
  base::bind_this_thread(base::settings().places[place]);
}

}  // namespace gantry::team
