// How waiting threads help devices along.
#pragma once

#include <atomic>

namespace gantry::backend {

/// Something that has batches in flight and gains from being looked after.
class Pollable {
 public:
  /// Resumes what has completed, or does some of the work. Returns whether anything happened.
  virtual bool poll() = 0;

  /// Lists it for good. Call it once.
  void enrol() {
    next_ = first.load();
    while (!first.compare_exchange_weak(next_, this)) {
    }
  }

  /// Polls everything listed. One load in a program that has deferred nothing.
  static bool poll_all() {
    bool progressed = false;
    for (Pollable* one = first.load(); one != nullptr; one = one->next_) progressed |= one->poll();
    return progressed;
  }

 protected:
  ~Pollable() = default;

 private:
  static inline constinit std::atomic<Pollable*> first = nullptr;
  Pollable* next_ = nullptr;
};

}  // namespace gantry::backend
