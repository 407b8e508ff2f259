// The threads that stand in for a device's own engines, and run deferred work beside the host.
#pragma once

#include <atomic>

#include "backends/device.h"
#include "backends/hosted/queue.h"
#include "backends/on_demand_threads.h"
#include "backends/progress.h"
#include "base/lock.h"
#include "base/wait.h"

namespace gantry::hosted {

/// Shared by a backend's devices. A thread starts only when a batch finds none free, so a program
/// that defers nothing has none.
class Runners final : backend::Pollable, backend::OnDemandThreads::Job {
 public:
  constexpr explicit Runners(backend::HostServices& host) : threads_(*this, &host) {}

  void submit(Queue& queue);

  void pause_for_fork();
  void resume_after_fork(bool in_child);

  /// Guards the line of batches, and the devices' idle queues too.
  base::Lock& lock() { return lock_; }

 private:
  bool poll() override;
  bool has_work() override { return waiting_.load() > 0 && forks_.load() == 0; }
  void work() override { run_one(); }
  void put_in_line(Queue& queue);
  void add_threads_if_needed();
  bool run_one();

  backend::OnDemandThreads threads_;
  base::Lock lock_;
  Queue* first_ = nullptr;
  Queue* last_ = nullptr;
  bool is_enrolled_ = false;
  std::atomic<int> waiting_ = 0;     ///< Batches in line.
  std::atomic<int> in_batches_ = 0;  ///< Threads that are running commands.
  std::atomic<int> at_work_ = 0;     ///< The same, and those that resume what follows.
  std::atomic<int> forks_ = 0;
  base::Bell work_ended_;

  // Every waiting thread polls these.
  alignas(base::kCacheLine) std::atomic<bool> is_unattended_ = false;  ///< Work, but no thread.
  std::atomic<int> lost_to_fork_ = 0;
};

}  // namespace gantry::hosted
