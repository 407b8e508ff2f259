// The one way in which a backend has threads of its own.
#pragma once

#include <atomic>

#include "base/function_ref.h"
#include "base/wait.h"

namespace gantry::backend {

class HostServices;

/// Threads that start when a job has work, and end after an idle second. It lives for ever.
///
/// Nobody joins them and they own nothing, so `exit` does not wait for them, and they do not keep a
/// process alive whose own threads have all ended. The child of a `fork` has none of them, and
/// starts new ones when there is work.
class OnDemandThreads {
 public:
  /// What the threads do. Several may call it at once.
  class Job {
   public:
    /// Idle threads ask this often, so it should only load sequentially consistent atomics.
    virtual bool has_work() = 0;

    /// Does some work, unless another thread has taken it.
    virtual void work() = 0;

    /// Each new thread calls this first.
    virtual void prepare_thread() {}

   protected:
    ~Job() = default;
  };

  /// With a `host` they are OpenMP threads, which may resume a Continuation and which tools hear
  /// of.
  constexpr explicit OnDemandThreads(Job& job, HostServices* host = nullptr)
      : job_(job), host_(host) {}

  /// Starts threads until there are `wanted`, and returns 0 or an errno. Call it after has_work()
  /// has become true: a thread that was about to end then either stays or is replaced.
  int grow_to(int wanted);

  /// Tells the idle ones that has_work() has become true. It costs one load unless one sleeps.
  void wake() { work_arrived_.ring(); }

  /// This includes those that have yet to begin running.
  int count() const { return count_.load(); }

  /// While `wait` runs, every such thread of the process ends as soon as it is idle.
  static void dismiss_all(base::FunctionRef<void()> wait);
  static bool are_openmp_threads_left();

  /// The child of a fork calls this before it does anything else with a backend.
  static void forget_all_after_fork();

 private:
  int start_thread();
  void run();
  bool try_to_end();

  Job& job_;
  HostServices* host_;
  OnDemandThreads* next_ = nullptr;  ///< In the list of all that ever had a thread.
  std::atomic<bool> is_listed_ = false;
  std::atomic<int> count_ = 0;
  base::Bell work_arrived_;
};

}  // namespace gantry::backend
