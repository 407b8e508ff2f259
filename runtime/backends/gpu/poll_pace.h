// How often to ask a device that wakes nobody.
#pragma once

#include "base/os.h"

namespace gantry::gpu {

/// What one thread does between two looks. It yields at first, and then naps for a small share of
/// the time that it has waited, so an end is noticed late by no more than that share.
class PollPace {
 public:
  struct Naps {
    base::Nanoseconds shortest = 20 * base::kMicrosecond;
    base::Nanoseconds longest = 250 * base::kMicrosecond;
  };

  PollPace() = default;
  explicit PollPace(Naps naps) : naps_(naps) {}

  void pause();

  /// Starts afresh, after something has happened.
  void reset() { since_ = base::now(); }

  /// The same, but without the yielding, for when the next event is not likely to be soon.
  void shorten_naps();

  /// Forgets as much of the wait as would make the next nap longer than this.
  void shorten_naps_to(base::Nanoseconds nap);

 private:
  Naps naps_;
  base::Nanoseconds since_ = base::now();
};

}  // namespace gantry::gpu
