// Orders an event about a task with the report of its end, which another thread may make.
#pragma once

#include <sched.h>

#include <atomic>
#include <cstdint>

namespace gantry::task {

/// One byte, so that it fits in any record's padding. Only programs with a tool touch it.
class Turnstile {
 public:
  enum class State : uint8_t { kOpen, kInUse, kClosed, kClosedByEnd };

  /// If it is open: calls `action` with no other thread inside, and leaves it in state `after`.
  template <class Action>
  bool pass(State after, Action action) {
    for (State seen = State::kOpen; !state_.compare_exchange_strong(seen, State::kInUse);
         seen = State::kOpen) {
      if (seen != State::kInUse) return false;
      sched_yield();
    }
    action();
    state_.store(after, std::memory_order_release);  // Publishes what `action` did.
    return true;
  }

  State state() const { return state_.load(); }

 private:
  std::atomic<State> state_ = State::kOpen;
};

}  // namespace gantry::task
