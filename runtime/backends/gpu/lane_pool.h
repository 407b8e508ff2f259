// Which stream a batch runs on.
#pragma once

#include <cstddef>
#include <vector>

#include "backends/gpu/lane.h"
#include "base/lock.h"

namespace gantry::gpu {

/// Thousands of deferred batches may be in flight, so they share a few lanes.
class LanePool {
 public:
  LanePool(StreamDevice& device, size_t most_shared) : device_(device), most_shared_(most_shared) {}

  /// A new lane, for the caller alone.
  base::Status make(Stream::Use use, Lane*& lane);

  /// An idle lane, or else a new one, or else the one with the fewest batches.
  base::Status join_any(Lane*& lane);

  /// Joins `lane` if it is a shared one, and nothing has come after `point` in it.
  bool join_at(Lane& lane, Lane::Point point);

  void leave(Lane& lane);

  base::Status borrow_foreign(Lane*& lane);
  void return_foreign(Lane& lane);

 private:
  struct Shared {
    Lane* lane;
    size_t batches;
  };

  StreamDevice& device_;
  const size_t most_shared_;
  base::Lock lock_;  ///< Never held while the driver is called.
  std::vector<Shared> shared_;
  std::vector<Lane*> idle_foreign_;
};

}  // namespace gantry::gpu
