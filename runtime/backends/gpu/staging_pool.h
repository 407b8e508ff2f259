// Pinned memory for copies to pass through, kept for reuse because pinning takes milliseconds.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "backends/gpu/tuning.h"
#include "base/lock.h"

namespace gantry::gpu {

class StreamDevice;

/// A block or a chunk; see Tuning.
struct Staging {
  uintptr_t address = 0;
  size_t bytes = 0;  ///< Zero for none.
};

class StagingPool {
 public:
  StagingPool(StreamDevice& device, const Tuning& tuning) : device_(device), tuning_(tuning) {}

  /// A chunk if `wanted` needs one and one is to be had, or else a block, or else none. It never
  /// waits for other queues, whose memory may be held up behind a long kernel.
  Staging take(size_t wanted);
  void give_back(Staging staging);

 private:
  Staging take_chunk();
  Staging take_block();

  StreamDevice& device_;
  const Tuning& tuning_;
  base::Lock lock_;  ///< Never held while the driver is called.
  std::vector<Staging> idle_blocks_;
  std::vector<Staging> idle_chunks_;
  size_t chunks_ = 0;  ///< Asked of the driver, whether or not it gave them.
};

}  // namespace gantry::gpu
