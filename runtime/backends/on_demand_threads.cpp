#include "backends/on_demand_threads.h"

#include <pthread.h>

#include "backends/device.h"
#include "base/os.h"

namespace gantry::backend {
namespace {

constexpr base::Nanoseconds kIdleLife = base::kSecond;

constinit std::atomic<OnDemandThreads*> first = nullptr;
constinit std::atomic<bool> is_dismissing = false;
constinit thread_local const OnDemandThreads* own_group = nullptr;

}  // namespace

int OnDemandThreads::grow_to(int wanted) {
  for (int count = count_.load(); count < wanted; count = count_.load()) {
    if (!is_listed_.exchange(true)) {
      next_ = first.load();
      while (!first.compare_exchange_weak(next_, this)) {
      }
    }
    if (!count_.compare_exchange_strong(count, count + 1)) continue;
    if (const int error = start_thread(); error != 0) {
      --count_;
      return error;
    }
  }
  return 0;
}

int OnDemandThreads::start_thread() {
  const auto body = [](void* self) -> void* {
    static_cast<OnDemandThreads*>(self)->run();
    return nullptr;
  };
  pthread_t thread{};
  const int error = base::start_thread(thread, body, this);
  if (error == 0) pthread_detach(thread);
  return error;
}

void OnDemandThreads::run() {
  own_group = this;
  host_ != nullptr ? host_->adopt_this_thread() : base::census::add_this_thread();
  job_.prepare_thread();
  for (;;) {
    const base::Nanoseconds deadline = base::now() + kIdleLife;
    base::wait_until(
        work_arrived_, [&] { return job_.has_work() || is_dismissing.load(); }, deadline);
    if (job_.has_work()) {
      job_.work();
    } else if ((base::now() >= deadline || is_dismissing.load()) && try_to_end()) {
      break;
    }
  }
  if (host_ == nullptr) base::census::remove_this_thread();
}

// This is the mirror of grow_to(), whose caller publishes work and then reads the count. If both
// see the other's change, there is one thread more than was wanted until it has been idle.
bool OnDemandThreads::try_to_end() {
  --count_;
  if (!job_.has_work()) return true;
  ++count_;
  return false;
}

void OnDemandThreads::dismiss_all(base::FunctionRef<void()> wait) {
  is_dismissing = true;
  for (OnDemandThreads* one = first.load(); one != nullptr; one = one->next_) one->wake();
  wait();
  is_dismissing = false;
}

bool OnDemandThreads::are_openmp_threads_left() {
  for (const OnDemandThreads* one = first.load(); one != nullptr; one = one->next_) {
    if (one->host_ != nullptr && one->count() > 0) return true;
  }
  return false;
}

void OnDemandThreads::forget_all_after_fork() {
  is_dismissing = false;
  for (OnDemandThreads* one = first.load(); one != nullptr; one = one->next_) {
    one->count_ = one == own_group ? 1 : 0;
  }
}

}  // namespace gantry::backend
