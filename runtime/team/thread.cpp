#include "team/thread.h"

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <tuple>
#include <utility>

#include "base/settings.h"
#include "base/slab.h"
#include "base/stack.h"
#include "base/topology.h"
#include "base/wait.h"
#include "events/listener.h"

namespace gantry::team {
namespace {

constinit std::atomic<int> live_threads = 0;
[[clang::no_destroy]] constinit std::vector<base::StackExtent> live_stacks;  // Under pool::lock().

}  // namespace

int Thread::count() { return live_threads.load(); }

Thread& Thread::create(events::Thread::Kind kind) {
  static constinit std::atomic<uint32_t> threads_created = 0;
  own = new Thread;
  ++live_threads;
  task::thread_number = static_cast<int32_t>(threads_created.fetch_add(1) % INT32_MAX);
  own->kind_ = kind;
  if (gettid() != getpid()) {
    own->stack_ = base::stack_of_this_thread();
    const uintptr_t room =
        reinterpret_cast<uintptr_t>(__builtin_frame_address(0)) - own->stack_.begin;
    const std::scoped_lock guard(pool::lock());
    live_stacks.push_back(own->stack_);
    task::nesting_bytes = std::min(task::nesting_bytes, room / 4);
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
    std::erase(live_stacks, own->stack_);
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
  std::vector<base::StackExtent> others = std::exchange(live_stacks, {});
  if (own != nullptr && std::erase(others, own->stack_) > 0) live_stacks.push_back(own->stack_);
  return others;
}

void Thread::bind(int place) {
  if (place < 0 || std::exchange(place_, place) == place) return;
  base::bind_this_thread(base::settings().places[place]);
}

}  // namespace gantry::team
