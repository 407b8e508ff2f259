// Decides which NUMA nodes hold which pages of a block, and tells the kernel.
#pragma once

#include <cstddef>
#include <vector>

#include "base/allocator_traits.h"
#include "memory/space.h"

namespace gantry::memory {

/// A run of pages and where it belongs: on one node, or dealt a page at a time over several.
struct Part {
  size_t offset = 0;
  size_t size = 0;
  Nodes nodes;

  bool operator==(const Part&) const = default;
};

/// Each part is a mapping of its own to the kernel, which limits their number.
inline constexpr size_t kMaxParts = 1024;

/// A block to divide.
struct Pages {
  size_t size = 0;  ///< A multiple of `page_size`.
  size_t page_size = 0;
  int cpu = 0;  ///< Where the thread that asks for it runs.
};

/// Divides `pages` over `nodes`, which must not be empty, as the partition and part_size traits
/// ask. "environment" is treated as "nearest".
std::vector<Part> plan_partition(const base::AllocatorTraits& traits, const Nodes& nodes,
                                 Pages pages);

/// Asks the kernel to place `part` of the untouched pages at `data`. This is a preference: where a
/// node is full or the system forbids the request, the memory comes from elsewhere.
void place_part(std::byte* data, const Part& part);

}  // namespace gantry::memory
