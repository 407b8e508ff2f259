// Blocks of host memory, each after a header that says how to give it back.
#pragma once

#include <cstddef>
#include <cstdint>

#include "base/allocator_traits.h"
#include "memory/allocator.h"
#include "memory/space.h"

namespace gantry::memory {

class Pool;

/// Where a block came from. The values are unlikely ones, so that a stray pointer is noticed.
enum class Source : uint32_t {
  kFreed = 0,
  kHeap = 0x6A3B17C5,
  kPages = 0x6A3B17D9,
  kPinnedPages = 0x6A3B17E3
};

/// Lies just before the bytes that the program sees.
struct Header {
  size_t size = 0;          ///< As requested.
  uintptr_t allocator = 0;  ///< The one that the program named, even if a fallback stepped in.
  Pool* pool = nullptr;     ///< The one charged with `size`, if any.
  uint32_t offset = 0;      ///< Of the program's bytes, from what malloc or mmap returned.
  Source source = Source::kFreed;  ///< Last, as malloc reuses the start of what it takes back.

  /// The program's bytes.
  void* data() { return this + 1; }
};
static_assert(sizeof(Header) % alignof(std::max_align_t) == 0);

/// How pinned blocks become known to GPUs' drivers. `add` returns whether one holds the pages now.
struct Pinning {
  bool (*add)(const void* begin, size_t bytes) = [](const void*, size_t) { return false; };
  void (*remove)(const void* begin) = [](const void*) {};
};
inline constinit Pinning pinning;

/// A block in `space`, pinned and partitioned as `traits` ask, with no allocator or pool recorded.
/// Null if the system refuses. Costs one malloc unless it needs pages of its own.
Header* obtain_block(Request request, const Space& space, const base::AllocatorTraits& traits);

/// The header of the live block at `data`. Ends the program with a message if it finds none there.
Header& header_of(void* data);

/// Returns the block to the system.
void discard_block(Header& header);

}  // namespace gantry::memory
