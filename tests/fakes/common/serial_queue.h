// Work that completes late, as a stream's or a copy engine's does.
#pragma once

#include <condition_variable>
#include <cstdint>
#include <deque>
#include <functional>
#include <mutex>

namespace gantry::fake {

/// Sleeps for FAKE_GPU_DELAY microseconds, 100 by default, so that a caller who does not wait for
/// its work finds it undone.
void dawdle();

/// Runs jobs in order on a thread of its own, which dawdles whenever it has been idle and ends when
/// it has long been. Any thread may call any function. It lives for ever.
class SerialQueue {
 public:
  /// Returns the job's position, which counts from 1.
  uint64_t push(std::function<void()> job);

  /// The position of the last job that was pushed; 0 if none was.
  uint64_t end();

  bool has_reached(uint64_t position);
  void wait_for(uint64_t position);

 private:
  void serve();

  std::mutex mutex_;
  std::condition_variable pushed_;
  std::condition_variable completed_;
  std::deque<std::function<void()>> jobs_;
  bool has_thread_ = false;
  uint64_t end_ = 0;
  uint64_t reached_ = 0;
};

}  // namespace gantry::fake
