// Small results that come back with their kernel, so that a region needs one wait and not two.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "backends/queue.h"
#include "base/function_ref.h"
#include "base/small_vector.h"

namespace gantry::gpu {

/// One queue's copy of a few ranges of device memory. It is up to date while that queue has had no
/// other work since, and no other queue of the device has been lent at all.
class ReadAhead {
 public:
  /// A number that stays the same while no other queue is lent. Zero if one is out now.
  using SoleLoan = uint64_t;

  /// The copy that would fetch the range, if there is room for it and it could stay up to date.
  std::optional<backend::Copy> add(backend::DeviceAddress address, size_t bytes, SoleLoan loan);

  /// Carries out `copies` if each reads only what has arrived and is up to date. Either way they
  /// count as other work.
  bool serve(std::span<const backend::Copy> copies, base::FunctionRef<SoleLoan()> current_loan);

  void note_other_work() { loan_ = 0; }

  void end_batch(const base::Status& outcome) {
    has_arrived_ = true;
    if (!outcome.ok()) loan_ = 0;
  }

 private:
  /// Null if `copy` is not such a one.
  const backend::Copy* fetch_for(const backend::Copy& copy) const;

  std::vector<std::byte> bytes_;
  size_t used_ = 0;
  base::SmallVector<backend::Copy, 8> fetches_;
  SoleLoan loan_ = 0;  ///< At the time of the fetches; zero once they are stale.
  bool has_arrived_ = false;
};

}  // namespace gantry::gpu
