// Which stream a batch runs on.
#pragma once

#include <cstddef>
#include <vector>

#include "backends/gpu/stream_timeline.h"
#include "base/lock.h"

namespace gantry::gpu {

/// Thousands of deferred batches may be in flight, so they share a few streams.
class StreamPool {
 public:
  StreamPool(StreamDevice& device, size_t most_shared)
      : device_(device), most_shared_(most_shared) {}

  /// A new stream, for the caller alone.
  base::Status make(Stream::Use use, StreamTimeline*& timeline);

  /// An idle stream, or else a new one, or else the one with the fewest batches.
  base::Status join_any(StreamTimeline*& timeline);

  /// Joins `stream` if it is a shared one, and nothing has come after `position` in it.
  bool join_at(StreamTimeline& timeline, uint64_t position);

  void leave(StreamTimeline& timeline);

  base::Status borrow_foreign(StreamTimeline*& timeline);
  void return_foreign(StreamTimeline& timeline);

 private:
  struct Shared {
    StreamTimeline* timeline;
    size_t batches;
  };

  StreamDevice& device_;
  const size_t most_shared_;
  base::Lock lock_;  ///< Never held while the driver is called.
  std::vector<Shared> shared_;
  std::vector<StreamTimeline*> idle_foreign_;
};

}  // namespace gantry::gpu
