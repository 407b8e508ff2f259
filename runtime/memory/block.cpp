// Takes blocks from malloc, or from mmap if they must be pinned or placed.
#include "memory/block.h"

#include <sched.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <new>

#include "base/diagnostics.h"
#include "memory/partition.h"

namespace gantry::memory {
namespace {

/// No address space is this large, and a few such numbers add up without overflow.
constexpr size_t kTooLarge = SIZE_MAX / 8;

/// Above this, pages are used, because their padding can be given back.
constexpr size_t kLargestHeapAlignment = size_t{1} << 20;

size_t page_size() { return static_cast<size_t>(getpagesize()); }

size_t round_up(size_t value, size_t power_of_two) {
  return (value + power_of_two - 1) & ~(power_of_two - 1);
}

/// The first address with `alignment` that leaves `room` bytes after `start`.
std::byte* align_after(void* start, size_t room, size_t alignment) {
  const auto address = reinterpret_cast<uintptr_t>(start);
  return static_cast<std::byte*>(start) + (round_up(address + room, alignment) - address);
}

Header* add_header(std::byte* data, size_t size, size_t offset, Source source) {
  return new (data - sizeof(Header))
      Header{.size = size, .offset = static_cast<uint32_t>(offset), .source = source};
}

Header* from_heap(Request request) {
  const size_t alignment = std::max(request.alignment, alignof(std::max_align_t));
  const size_t total = sizeof(Header) + (alignment - alignof(std::max_align_t)) + request.size;
  void* start = request.zeroed ? std::calloc(1, total) : std::malloc(total);
  if (start == nullptr) return nullptr;
  std::byte* data = align_after(start, sizeof(Header), alignment);
  const auto offset = static_cast<size_t>(data - static_cast<std::byte*>(start));
  return add_header(data, request.size, offset, Source::kHeap);
}

/// Maps `size` bytes with `alignment`, and one page before them for the header.
std::byte* map_pages(size_t size, size_t alignment) {
  const size_t total = alignment + size;
  void* mapped = mmap(nullptr, total, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED) return nullptr;
  std::byte* data = align_after(mapped, page_size(), alignment);
  const auto before = static_cast<size_t>(data - page_size() - static_cast<std::byte*>(mapped));
  const size_t after = alignment - page_size() - before;
  if (before > 0) munmap(mapped, before);
  if (after > 0) munmap(data + size, after);
  return data;
}

/// The block shares no page with another, since locks and NUMA policies apply to whole pages.
Header* from_pages(Request request, const Nodes* nodes, const base::AllocatorTraits& traits,
                   bool is_for_kernels) {
  const size_t size = round_up(request.size, page_size());
  std::byte* data = map_pages(size, std::max(request.alignment, page_size()));
  if (data == nullptr) return nullptr;
  Header* header = add_header(data, request.size, page_size(), Source::kPages);
  if (nodes != nullptr) {
    const Pages pages = {.size = size, .page_size = page_size(), .cpu = sched_getcpu()};
    for (const Part& part : plan_partition(traits, *nodes, pages)) place_part(data, part);
  }
  if (!traits.pinned && !is_for_kernels) return header;
  header->source = Source::kPinnedPages;
  // A driver's pinning does not count against the limit on locked memory.
  if (pinning.add(data, size) || !traits.pinned || mlock(data, size) == 0) return header;
  discard_block(*header);
  return nullptr;
}

/// The nodes to place a block on; null if wherever the system puts it is right.
const Nodes* nodes_to_use(const Space& space, const base::AllocatorTraits& traits) {
  const bool is_partitioned = traits.partition != base::TraitValue::kEnvironment;
  if (is_special(space) || (is_partitioned && nodes_of(space).size() > 1)) return &nodes_of(space);
  return nullptr;
}

}  // namespace

Header* obtain_block(Request request, const Space& space, const base::AllocatorTraits& traits) {
  if (request.size >= kTooLarge || request.alignment >= kTooLarge) return nullptr;
  const Nodes* nodes = nodes_to_use(space, traits);
  if (nodes != nullptr || traits.pinned || space.is_for_kernels ||
      request.alignment > kLargestHeapAlignment) {
    return from_pages(request, nodes, traits, space.is_for_kernels);
  }
  return from_heap(request);
}

Header& header_of(void* data) {
  Header& header = static_cast<Header*>(data)[-1];
  if (header.source != Source::kHeap && header.source != Source::kPages &&
      header.source != Source::kPinnedPages) {
    base::fail(
        "cannot free or reallocate %p: it did not come from an OpenMP allocator such as "
        "omp_alloc, or it has been freed already",
        data);
  }
  return header;
}

void discard_block(Header& header) {
  std::byte* start = static_cast<std::byte*>(header.data()) - header.offset;
  if (header.source == Source::kPinnedPages) pinning.remove(header.data());
  if (header.source != Source::kHeap) {
    munmap(start, header.offset + round_up(header.size, page_size()));
    return;
  }
  // Volatile, or the compiler drops a store to memory that is about to be freed.
  static_cast<volatile Source&>(header.source) = Source::kFreed;
  std::free(start);
}

}  // namespace gantry::memory
