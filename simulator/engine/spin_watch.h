// Telling threads that work from threads that only spin.
#pragma once

#include <array>
#include <cstdint>
#include <utility>

namespace gantry::sim {

/// Watches one team's polls and sleeps. It counts and never reads a clock, so its verdicts do not
/// depend on the host's load or on a debugger.
class SpinWatch {
 public:
  /// A thread has ended, or threads have met.
  void note_event() {
    note_change();
    turns_since_event_ = 0;
  }

  /// Returns whether the poll saw nothing new.
  bool note_poll(const void* address, uint64_t value, bool is_shared) {
    const auto place = reinterpret_cast<uintptr_t>(address);
    const uint64_t sight = place * 0x9e3779b97f4a7c15 + value;
    const bool is_in_vain = std::exchange(seen_[place / 4 % seen_.size()], sight) == sight;
    if (!is_in_vain) note_change();
    idleness_ += kPollWeight;
    (is_shared ? watches_shared_ : watches_outside_) = true;
    return is_in_vain;
  }

  void note_sleep() { idleness_ += kSleepWeight; }
  void note_clock() { watches_outside_ = true; }

  /// Ends a thread's turn. Returns whether the `runnable` threads have stalled: each has had a few
  /// turns in vain, or they have gone on for very long without meeting or ending.
  bool end_turn(uint32_t runnable) {
    ++turns_in_vain_;
    if (++turns_since_event_ % kLongestRun == 0) {
      has_moved_ = false;
      return true;
    }
    if (idleness_ < kSleepsToStall * kSleepWeight * runnable) return false;
    idleness_ = 0;
    return true;
  }

  /// Whether anything has happened since the last call.
  bool take_movement() { return std::exchange(has_moved_, false); }

  enum class Verdict : uint8_t {
    kUndecided,
    kWatchesOutside,  ///< Another team, the host or time itself could end the wait.
    kHopeless,        ///< The threads have long polled shared memory that none of them changes.
  };

  /// Judges what the threads have watched since the last stall.
  Verdict judge_stall(uint32_t runnable) {
    const bool watches_shared = std::exchange(watches_shared_, false);
    if (std::exchange(watches_outside_, false)) {
      turns_in_vain_ = 0;
      return Verdict::kWatchesOutside;
    }
    return watches_shared && turns_in_vain_ > kHopelessTurns + kHopelessTurnsEach * runnable
               ? Verdict::kHopeless
               : Verdict::kUndecided;
  }

 private:
  // A sleep is a sure sign of waiting, but a finite loop may read one volatile value many times.
  static constexpr uint64_t kSleepWeight = 1 << 14;
  static constexpr uint64_t kPollWeight = 1 << 8;
  static constexpr uint64_t kSleepsToStall = 4;
  static constexpr uint64_t kLongestRun = 1 << 20;
  static constexpr uint64_t kHopelessTurns = 1 << 23;
  static constexpr uint64_t kHopelessTurnsEach = 1 << 15;

  void note_change() {
    idleness_ = turns_in_vain_ = 0;
    has_moved_ = true;
  }

  uint64_t idleness_ = 0;
  uint64_t turns_in_vain_ = 0;
  uint64_t turns_since_event_ = 0;
  bool has_moved_ = false;
  bool watches_shared_ = false;
  bool watches_outside_ = false;
  std::array<uint64_t, 1021> seen_{};  ///< A hash of the last address and value, by address.
};

}  // namespace gantry::sim
