// Threads that share the host's side of a large staged copy.
#pragma once

#include <atomic>
#include <cstddef>

#include "backends/gpu/tuning.h"
#include "backends/on_demand_threads.h"
#include "backends/queue.h"
#include "base/lock.h"
#include "base/wait.h"

namespace gantry::gpu {

/// It lives for ever.
class CopyThreads final : backend::OnDemandThreads::Job {
 public:
  explicit CopyThreads(const Tuning& tuning) : tuning_(tuning) {}

  /// Like backend::copy_on_host(), for ends that do not overlap. The caller takes part, and does it
  /// all if the others are busy or slow to wake.
  void copy(const backend::Copy& copy);

 private:
  bool has_work() override { return unclaimed_.load() != 0; }
  void work() override;
  void prepare_thread() override;
  bool copy_a_slice();

  const Tuning& tuning_;
  base::Lock lock_;  ///< Held by the thread whose copy the others help with.
  backend::Copy copy_{};
  std::atomic<size_t> unclaimed_ = 0;  ///< Slices, like the next.
  std::atomic<size_t> unfinished_ = 0;
  backend::OnDemandThreads helpers_{*this};
  base::Bell ended_;
};

}  // namespace gantry::gpu
