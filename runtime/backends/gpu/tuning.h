// The sizes and counts behind a StreamDevice's speed. Any values give the same results.
#pragma once

#include <cstddef>

namespace gantry::gpu {

struct Tuning {
  /// Up to here, staging a copy is cheaper than asking the driver whether it need be.
  size_t small_copy = size_t{16} << 10;

  /// A block of pinned memory holds a batch's small copies; a chunk holds a piece of a large one.
  /// A chunk keeps a PCIe 5 link busy for about 80 microseconds, which hides the calls around it.
  size_t block = size_t{64} << 10;
  size_t chunk = size_t{4} << 20;

  /// Nothing overlaps a copy's first or last piece, so it is cut in eight, but no finer than this.
  size_t least_piece = size_t{256} << 10;

  /// Blocks and chunks that one queue has in flight. Two would do if both sides kept an even pace.
  size_t depth = 4;

  /// Beyond these, a device's large copies make do with blocks.
  size_t most_chunks = 16;

  /// One thread copies memory at a fraction of the link's speed, so several share a piece, each
  /// taking a slice at a time. Zero threads stands for half the processors, and at most eight.
  int copy_threads = 0;
  size_t slice = size_t{64} << 10;

  /// Beyond these streams, deferred batches that could run side by side take turns.
  size_t most_shared_streams = 16;
};

}  // namespace gantry::gpu
