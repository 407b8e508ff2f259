// The nearest, blocked and interleaved partitions.
#include "memory/partition.h"

#include <linux/mempolicy.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <climits>

namespace gantry::memory {
namespace {

size_t divide_up(size_t dividend, size_t divisor) {
  return (dividend / divisor) + (dividend % divisor != 0 ? 1 : 0);
}

const base::MemoryNode* nearest_node(const Nodes& nodes, int cpu) {
  const auto local =
      std::ranges::find_if(nodes, [&](const auto* node) { return node->cpus.contains(cpu); });
  return local != nodes.end() ? *local : nodes.front();
}

/// Parts of `part_pages` each, given to the nodes in turn.
std::vector<Part> deal(const Nodes& nodes, Pages pages, size_t part_pages) {
  const size_t part_size = part_pages * pages.page_size;
  std::vector<Part> parts;
  for (size_t offset = 0; offset < pages.size; offset += part_size) {
    parts.push_back({.offset = offset,
                     .size = std::min(part_size, pages.size - offset),
                     .nodes = {nodes[parts.size() % nodes.size()]}});
  }
  return parts;
}

}  // namespace

std::vector<Part> plan_partition(const base::AllocatorTraits& traits, const Nodes& nodes,
                                 Pages pages) {
  const size_t page_count = pages.size / pages.page_size;
  if (traits.partition == base::TraitValue::kBlocked) {
    return deal(nodes, pages, divide_up(page_count, nodes.size()));
  }
  if (traits.partition != base::TraitValue::kInterleaved) {
    return {{.offset = 0, .size = pages.size, .nodes = {nearest_node(nodes, pages.cpu)}}};
  }
  if (traits.part_size <= pages.page_size)
    return {{.offset = 0, .size = pages.size, .nodes = nodes}};
  return deal(nodes, pages,
              std::clamp(divide_up(traits.part_size, pages.page_size),
                         divide_up(page_count, kMaxParts), page_count));
}

void place_part(std::byte* data, const Part& part) {
  base::CpuSet numbers;  // A mask of nodes has the layout of a mask of CPUs.
  for (const base::MemoryNode* node : part.nodes) numbers.add(node->number);
  const size_t bits = (numbers.mask().size_bytes() * CHAR_BIT) + 1;  // The kernel reads one fewer.
  syscall(SYS_mbind, data + part.offset, part.size,
          part.nodes.size() > 1 ? MPOL_INTERLEAVE : MPOL_PREFERRED, numbers.mask().data(), bits, 0);
}

}  // namespace gantry::memory
