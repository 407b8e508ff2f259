#include "base/slab.h"

#include <bit>
#include <cstdlib>
#include <span>

#include "base/diagnostics.h"

namespace gantry::base::slab {
namespace detail {
namespace {

/// The first block of a list that waits in the depot.
struct Batch : Block {
  Batch* next_batch;
  uint32_t length;
};

constexpr size_t kChunkBytes = 2 * kHugePage;

constinit Lock lock;
constinit std::array<Batch*, kClasses> depot{};

constinit thread_local size_t bytes_allocated = 0;
constinit thread_local std::span<std::byte> chunk;  ///< What is left of the newest.

constexpr size_t bytes_of(size_t size_class) {
  return size_class < kSmallClasses ? (size_class + 1) * kCacheLine
                                    : kLargestSmall << (size_class + 1 - kSmallClasses);
}

constexpr size_t large_class_of(size_t bytes) {
  return kSmallClasses - 1 + std::bit_width((bytes - 1) / kLargestSmall);
}

bool has_class(size_t bytes) { return largest_small != 0 && bytes <= bytes_of(kClasses - 1); }

std::byte* allocate_from_system(size_t bytes, size_t alignment = kCacheLine) {
  void* block = allocate_aligned(bytes, alignment);
  if (block == nullptr) {
    fail("out of memory: the host cannot spare %zu bytes for tasks and mappings", bytes);
  }
  return static_cast<std::byte*>(block);
}

/// Most threads never need a chunk's worth. One that does goes on in huge pages.
std::byte* allocate_for_ever(size_t bytes) {
  bytes_allocated += bytes;
  if (bytes_allocated <= kChunkBytes) return allocate_from_system(bytes);
  if (chunk.size() < bytes) chunk = {allocate_from_system(kChunkBytes, kHugePage), kChunkBytes};
  return std::exchange(chunk, chunk.subspan(bytes)).data();
}

}  // namespace

[[gnu::noinline]] void* allocate_large(size_t bytes) {
  return has_class(bytes) ? take(large_class_of(bytes)) : allocate_from_system(bytes);
}

[[gnu::noinline]] void release_large(void* block, size_t bytes) {
  has_class(bytes) ? put(block, large_class_of(bytes)) : std::free(block);
}

[[gnu::noinline]] void refill(size_t size_class) {
  FreeList& list = free_lists[size_class];
  {
    const std::scoped_lock guard(lock);
    if (Batch* batch = depot[size_class]) {
      depot[size_class] = batch->next_batch;
      list = {.head = batch, .length = batch->length};
      return;
    }
  }
  const size_t bytes = bytes_of(size_class);
  std::byte* memory = allocate_for_ever(kBatch * bytes);
  for (size_t i = kBatch; i-- > 0;) list.head = new (memory + i * bytes) Block{list.head};
  list.length = kBatch;
}

[[gnu::noinline]] void shed(size_t size_class, uint32_t count) {
  FreeList& list = free_lists[size_class];
  Block* first = list.head;
  Block* last = first;
  for (uint32_t i = 1; i < count; ++i) last = last->next;
  list.head = std::exchange(last->next, nullptr);
  list.length -= count;

  const Block link = *first;
  const std::scoped_lock guard(lock);
  depot[size_class] = new (first) Batch{link, depot[size_class], count};
}

}  // namespace detail

void retire_this_thread() {
  for (size_t size_class = 0; size_class < detail::kClasses; ++size_class) {
    const uint32_t length = detail::free_lists[size_class].length;
    if (length > 0) detail::shed(size_class, length);
  }
}

Lock& depot_lock() { return detail::lock; }

}  // namespace gantry::base::slab
