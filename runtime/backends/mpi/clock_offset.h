// Another machine's clock, in terms of this one's.
#pragma once

#include <algorithm>
#include <atomic>
#include <span>

#include "base/os.h"

namespace gantry::mpi {

/// Every request bounds the difference: it ran after it was sent and before its reply came. The
/// estimate moves only as far as a request's bounds demand, so it follows drift, and stays zero
/// for ranks on one machine.
class ClockOffset {
 public:
  /// Turns one request's times into local ones. Zeros stay.
  void translate(std::span<base::Nanoseconds* const> times, base::Nanoseconds sent,
                 base::Nanoseconds answered) {
    base::Nanoseconds first = base::kNever;
    base::Nanoseconds last = 0;
    for (const base::Nanoseconds* time : times) {
      if (*time <= 0) continue;
      first = std::min(first, *time);
      last = std::max(last, *time);
    }
    if (last == 0) return;
    const base::Nanoseconds offset =
        std::max(std::min(offset_.load(), answered - last), sent - first);
    offset_ = offset;
    for (base::Nanoseconds* time : times) *time = *time > 0 ? *time + offset : 0;
  }

 private:
  std::atomic<base::Nanoseconds> offset_ = 0;
};

}  // namespace gantry::mpi
