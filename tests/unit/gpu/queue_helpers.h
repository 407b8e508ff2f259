// What the tests of a StreamDevice's queues share.
#pragma once

#include <atomic>
#include <span>
#include <string>
#include <thread>
#include <utility>

#include "backends/gpu/module.h"
#include "gpu/fake_gpu.h"

namespace gantry::gpu {

inline uintptr_t address_of(const void* pointer) { return reinterpret_cast<uintptr_t>(pointer); }

inline FakeGpu& new_gpu(uint64_t seed = 0, const Tuning& tuning = {}) {
  return (new FakeGpus)->make(seed, tuning);
}

inline Kernel kernel_of(FakeKernel code, std::string name = "fake") {
  return {.name = std::move(name),
          .function = {.handle = reinterpret_cast<void*>(code), .occupancy = {1, 1, 1}}};
}

inline backend::Launch launch_of(const Kernel& kernel, std::span<const base::Word> arguments = {}) {
  return {.kernel = const_cast<Kernel*>(&kernel), .arguments = arguments, .teams = 1, .threads = 1};
}

/// Takes note of the end of a deferred batch.
class Ending final : public backend::Continuation {
 public:
  void resume(base::Status status) override {
    status_ = std::move(status);
    has_come_ = true;
  }

  bool has_come() const { return has_come_.load(); }

  /// It does nothing to help the batch along.
  base::Status await() {
    while (!has_come()) std::this_thread::yield();
    has_come_ = false;
    return std::move(status_);
  }

 private:
  base::Status status_;
  std::atomic<bool> has_come_ = false;
};

/// A queue that is borrowed for a scope.
class Borrowed {
 public:
  Borrowed(backend::Device& device, backend::QueueMode mode)
      : device_(device), mode_(mode), queue_(device.borrow_queue(mode)) {}
  Borrowed(const Borrowed&) = delete;
  Borrowed& operator=(const Borrowed&) = delete;
  ~Borrowed() { device_.return_queue(queue_); }

  backend::Queue* operator->() const { return &queue_; }
  backend::Queue& operator*() const { return queue_; }

  /// Ends the batch in the way of its mode, and waits.
  base::Status end() {
    if (mode_ == backend::QueueMode::kBlocking) return queue_.finish();
    Ending ending;
    queue_.then(ending);
    return ending.await();
  }

 private:
  backend::Device& device_;
  backend::QueueMode mode_;
  backend::Queue& queue_;
};

}  // namespace gantry::gpu
