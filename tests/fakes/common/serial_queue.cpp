#include "common/serial_queue.h"

#include <chrono>
#include <thread>
#include <utility>

#include "common/calls.h"

namespace gantry::fake {

void dawdle() {
  static const std::chrono::microseconds delay(number_from_environment("FAKE_GPU_DELAY", 100));
  std::this_thread::sleep_for(delay);
}

uint64_t SerialQueue::push(std::function<void()> job) {
  const std::scoped_lock guard(mutex_);
  jobs_.push_back(std::move(job));
  if (!std::exchange(has_thread_, true)) std::thread(&SerialQueue::serve, this).detach();
  pushed_.notify_one();
  return ++end_;
}

uint64_t SerialQueue::end() {
  const std::scoped_lock guard(mutex_);
  return end_;
}

bool SerialQueue::has_reached(uint64_t position) {
  const std::scoped_lock guard(mutex_);
  return reached_ >= position;
}

void SerialQueue::wait_for(uint64_t position) {
  std::unique_lock guard(mutex_);
  completed_.wait(guard, [&] { return reached_ >= position; });
}

void SerialQueue::serve() {
  std::unique_lock guard(mutex_);
  bool was_idle = true;
  while (pushed_.wait_for(guard, std::chrono::milliseconds(100), [&] { return !jobs_.empty(); })) {
    const std::function<void()> job = std::move(jobs_.front());
    jobs_.pop_front();
    guard.unlock();
    if (was_idle) dawdle();
    job();
    guard.lock();
    ++reached_;
    completed_.notify_all();
    was_idle = jobs_.empty();
  }
  has_thread_ = false;
}

}  // namespace gantry::fake
