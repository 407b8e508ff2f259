// Sees a device's deferred batches through, whether or not the program waits for them.
#pragma once

#include <pthread.h>

#include <atomic>
#include <cstdint>
#include <optional>
#include <vector>

#include "backends/gpu/stream_queue.h"
#include "backends/on_demand_threads.h"
#include "backends/progress.h"
#include "base/lock.h"
#include "base/wait.h"

namespace gantry::gpu {

class StreamDevice;

/// It polls, because a driver's callbacks hold their stream up, may not call the driver, and never
/// come after a fault. One thread watches the streams. What it resumes may take long, so another
/// then takes its place. It lives for ever.
class Completer final : backend::Pollable, backend::OnDemandThreads::Job {
 public:
  explicit Completer(StreamDevice& device);

  /// Calls advance_deferred() on `queue` when `wait` is over, and so on until the batch is.
  void watch(StreamQueue& queue, backend::SyncPoint wait);

  /// Gives the batches in flight a moment to end, since the child cannot complete them.
  void pause_for_fork();

  /// Keeps all other threads out of the driver, which is about to shut down. Work goes on only if
  /// the exiting thread defers more, or waits.
  void stop_for_exit();
  bool has_abandoned_work() const { return is_stopped_.load() && batches_.load() > 0; }

 private:
  struct Watch {
    StreamQueue* queue;
    backend::SyncPoint wait;
  };

  bool poll() override;
  bool has_work() override { return needs_watcher_.load(); }
  void work() override;
  void prepare_thread() override;
  void watch_until_idle();
  void go_on_if_exiting_thread();
  void see_to_a_watcher();

  enum class Caller : uint8_t { kOwnThread, kGuest };
  bool advance_one(Caller caller);
  std::optional<Watch> take_due(Caller caller);
  void poll_streams(std::unique_lock<base::Lock>& guard);

  StreamDevice& device_;
  base::Lock lock_;  ///< Never held while the driver is called.
  std::vector<Watch> watches_;
  int active_threads_ = 0;  ///< Those in work().
  int busy_threads_ = 0;    ///< Those of them that are advancing a batch, and so do not watch.
  bool is_enrolled_ = false;
  pthread_t exiting_thread_{};

  backend::OnDemandThreads threads_;
  std::atomic<bool> needs_watcher_ = false;
  std::atomic<uint32_t> arrivals_ = 0;
  std::atomic<int> batches_ = 0;  ///< Watched, or being advanced.
  std::atomic<int> at_work_ = 0;  ///< Threads that may be in the driver.
  std::atomic<bool> is_polling_ = false;
  std::atomic<bool> is_stopped_ = false;
  base::Bell work_ended_;
};

}  // namespace gantry::gpu
