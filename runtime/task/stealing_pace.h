// How eagerly one thread steals.
#pragma once

#include <algorithm>

#include "base/os.h"

namespace gantry::task {

/// A theft costs its victim several cache misses, which is more than a tiny task would. So after
/// each tiny one the thief rests, for longer and longer, and the victim runs most of them itself.
/// One task that was worth its theft ends that.
class StealingPace {
 public:
  bool is_resting() {
    if (rests_until_ != 0 && base::now() >= rests_until_) rests_until_ = 0;
    return rests_until_ != 0;
  }

  /// Call it when a stolen task that began at `start` has ended and left no more work.
  void note_loot(base::Nanoseconds start) {
    const base::Nanoseconds end = base::now();
    if (end - start >= kWorthwhile) {
      rest_ = 0;
      return;
    }
    rests_until_ = end + rest_;
    rest_ = std::clamp(2 * rest_, kShortestRest, kLongestRest);
  }

 private:
  static constexpr base::Nanoseconds kWorthwhile = 700;
  static constexpr base::Nanoseconds kShortestRest = 100;
  static constexpr base::Nanoseconds kLongestRest = 6 * base::kMicrosecond;

  base::Nanoseconds rest_ = 0;
  base::Nanoseconds rests_until_ = 0;
};

}  // namespace gantry::task
