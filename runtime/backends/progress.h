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

  /// Makes the threads of everything listed end as soon as they are idle, while `wait` runs.
  template <class Wait>
  static void dismiss_threads(Wait wait) {
    is_dismissing = true;
    for (Pollable* one = first.load(); one != nullptr; one = one->next_) one->wake_threads();
    wait();
    is_dismissing = false;
  }

  /// Whether anything listed has a thread, even one that has not yet begun to run.
  static bool are_threads_left() {
    for (Pollable* one = first.load(); one != nullptr; one = one->next_) {
      if (one->has_threads()) return true;
    }
    return false;
  }

 protected:
  ~Pollable() = default;

  virtual bool has_threads() { return false; }
  virtual void wake_threads() {}
  static bool are_threads_dismissed() { return is_dismissing.load(); }

 private:
  static inline constinit std::atomic<Pollable*> first = nullptr;
  static inline constinit std::atomic<bool> is_dismissing = false;
  Pollable* next_ = nullptr;
};

}  // namespace gantry::backend
