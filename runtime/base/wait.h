// The one way to wait: spin for a bounded time, then sleep until a bell rings.
#pragma once

#include <atomic>
#include <cstdint>

#include "base/os.h"
#include "base/waiting.h"

namespace gantry::base {

/// How long a waiter spins before it sleeps: by the settings, until the program sets another time.
Nanoseconds spin_time();
void set_spin_time(Nanoseconds time);

/// Wakes the threads that sleep until some condition holds.
///
/// No wake-up is lost. A waiter arms the bell, looks at its condition once more, and only then
/// sleeps; a waker changes the condition with a sequentially consistent operation and then rings.
/// So either the waiter sees the change, or the waker sees the bell armed.
class alignas(kCacheLine) Bell {
 public:
  /// Costs one load unless someone sleeps.
  void ring() {
    if ((word_.load() & kArmed) != 0) [[unlikely]] {
      wake_sleepers();
    }
  }

  /// A bell that is never destroyed. Ringing comes after the change that lets waiters go on and
  /// free what they waited on, so the bell must outlive that. Sharing one only wakes needlessly.
  static Bell& immortal();

 private:
  friend class Backoff;
  static constexpr uint32_t kArmed = 1;

  void wake_sleepers();

  std::atomic<uint32_t> word_ = 0;  ///< Twice the number of wake-ups, plus kArmed.
};

/// What one waiter does between two looks at its condition.
class Backoff {
 public:
  explicit Backoff(Bell& bell, Nanoseconds deadline = kNever, Wait what = Wait::kRuntime)
      : bell_(bell), deadline_(deadline), what_(what) {}

  /// Spins, yields, arms the bell or sleeps, by how long the wait has lasted.
  void wait() {
    if (quick_spins_ == 0) return wait_slowly();
    --quick_spins_;
    relax();
  }

  /// Starts afresh, after the waiter found something to do.
  void reset() {
    quick_spins_ = 0;
    phase_ = Phase::kNew;
  }

  /// Known only after a sleep, which spares spinning the clock.
  bool has_expired() const { return has_expired_; }

  /// Whether the next wait() sleeps, so that the look before it must miss nothing.
  bool is_last_look() const { return phase_ == Phase::kArmed; }

 private:
  enum class Phase : uint8_t { kNew, kQuick, kTimed, kArmed };

  void wait_slowly();
  void arm();

  Bell& bell_;
  Nanoseconds deadline_;
  Nanoseconds since_ = 0;
  uint32_t quick_spins_ = 0;
  uint32_t armed_word_ = 0;
  Wait what_;
  Phase phase_ = Phase::kNew;
  bool has_expired_ = false;
};

/// Waits for `done()` or the deadline. Where there are tasks to run, see task::help_until.
template <class Done>
void wait_until(Bell& bell, Done done, Nanoseconds deadline = kNever, Wait what = Wait::kRuntime) {
  if (done()) return;
  Backoff backoff(bell, deadline, what);
  do {
    backoff.wait();
  } while (!done() && !backoff.has_expired());
}

/// The threads that use Gantry and are not asleep inside it. While they outnumber the processors,
/// a spinning thread may be keeping the one it waits for from running, so waiters yield instead.
namespace census {
void add_this_thread();
void remove_this_thread();
void reset_after_fork();
int idle_processors();  ///< Negative when there are too many threads.
void sleep(const std::atomic<uint32_t>& word, uint32_t expected, Nanoseconds deadline);
}  // namespace census

}  // namespace gantry::base
