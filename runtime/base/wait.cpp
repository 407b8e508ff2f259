#include "base/wait.h"

#include <sched.h>

#include <array>
#include <climits>

#include "base/settings.h"
#include "base/topology.h"

namespace gantry::base {
namespace {

constexpr uint32_t kQuickSpins = 128;  // Before the clock is first read, and between readings.

// Past this, yield between looks: another process may want the processor.
constexpr Nanoseconds kSelfishTime = 50 * kMicrosecond;

constinit std::atomic<Nanoseconds> chosen_spin_time = -1;

// Relaxed throughout: the count only steers a heuristic.
alignas(kCacheLine) constinit std::atomic<int> awake_threads = 0;
constinit thread_local int this_thread_counts = 0;

}  // namespace

Nanoseconds spin_time() {
  if (const Nanoseconds chosen = chosen_spin_time.load(); chosen >= 0) return chosen;
  if (settings().spin_time) return *settings().spin_time;
  switch (settings().wait_policy) {
    case WaitPolicy::kPassive:
      return 0;
    case WaitPolicy::kActive:
      return 200 * kMillisecond;
    default:
      return kMillisecond;
  }
}

void set_spin_time(Nanoseconds time) { chosen_spin_time.store(time); }

void Bell::wake_sleepers() {
  // Adding one to an armed word disarms it, so of many wakers only one makes the system call.
  uint32_t word = word_.load();
  if ((word & kArmed) != 0 && word_.compare_exchange_strong(word, word + 1)) {
    futex_wake(word_, INT_MAX);
  }
}

Bell& Bell::immortal() {
  static constinit std::array<Bell, 64> bells;
  static constinit std::atomic<size_t> next = 0;
  // Relaxed: any bell will do.
  return bells[next.fetch_add(1, std::memory_order_relaxed) % bells.size()];
}

void Backoff::arm() {
  armed_word_ = bell_.word_.fetch_or(Bell::kArmed) | Bell::kArmed;
  // Keeps the last look after the arming, whatever order its loads use.
  std::atomic_thread_fence(std::memory_order_seq_cst);
  phase_ = Phase::kArmed;
}

void Backoff::wait_slowly() {
  const Waiting waiting(what_);
  if (phase_ == Phase::kArmed) {
    census::sleep(bell_.word_, armed_word_, deadline_);
    has_expired_ = deadline_ != kNever && now() >= deadline_;
    return reset();
  }
  const Nanoseconds limit = spin_time();
  if (limit == 0) return arm();

  bool selfish = census::idle_processors() >= 0;
  if (phase_ == Phase::kNew) {
    phase_ = Phase::kQuick;
  } else if (phase_ == Phase::kQuick) {
    phase_ = Phase::kTimed;
    since_ = now();
  } else {
    const Nanoseconds waited = now() - since_;
    if (waited > limit || since_ + waited > deadline_) return arm();
    selfish = selfish && waited < kSelfishTime;
  }
  if (selfish) {
    quick_spins_ = kQuickSpins;
  } else {
    sched_yield();
  }
}

namespace census {

void add_this_thread() {
  awake_threads.fetch_add(1 - this_thread_counts, std::memory_order_relaxed);
  this_thread_counts = 1;
}

void remove_this_thread() {
  awake_threads.fetch_sub(this_thread_counts, std::memory_order_relaxed);
  this_thread_counts = 0;
}

void reset_after_fork() { awake_threads = this_thread_counts; }

int idle_processors() { return processor_count() - awake_threads.load(std::memory_order_relaxed); }

void sleep(const std::atomic<uint32_t>& word, uint32_t expected, Nanoseconds deadline) {
  awake_threads.fetch_sub(this_thread_counts, std::memory_order_relaxed);
  futex_wait(word, expected, deadline);
  awake_threads.fetch_add(this_thread_counts, std::memory_order_relaxed);
}

}  // namespace census
}  // namespace gantry::base
