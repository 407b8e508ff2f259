// Blocks come in four sizes for each doubling. New ones are cut from the untouched end, and freed
// ones go on lock-free lists by size. Neighbours are merged only when an allocation finds no block.
#include "heap.h"

#include "atomic.h"
#include "host.h"

namespace gantry::device::heap {
namespace {

using atomic::kDevice;

constexpr uint32_t kSizes = 124;
constexpr uint32_t kSmallSizes = 20;  ///< Up to 1 KiB.

/// A GPU has some 100,000 threads at once, which would spend their time retrying on one list.
constexpr uint32_t kShards = 1024;

/// Precedes what the caller gets. Sizes and places are counted in headers.
struct alignas(kAlignment) Header {
  enum Mark : uint32_t { kLive = 0x6c697665, kFree = 0x66726565, kGathered = 0x67617468 };

  Mark mark;
  uint32_t size;     ///< Which of the kSizes.
  uint32_t padding;  ///< How far the block's real start is before it, for an over-aligned one.
  uint32_t next;     ///< While it is free. Before that, see abi::device::bytes_asked_for.
};

/// The first block's index in the low half, and a count of changes in the high half, so that a
/// thread which has been slow cannot take a changed list for an unchanged one.
using List = uint64_t;

struct Heap {
  DeviceCounters counters;
  uint64_t cut;  ///< Headers' worth that has been taken from the end. It may overshoot.
  List large[kSizes];
  List small[kSmallSizes][kShards];
  uint32_t merges;
};
static_assert(sizeof(Heap) <= abi::device::kHeapHeaderBytes);

constexpr uint64_t kFirst = abi::device::kHeapHeaderBytes / sizeof(Header);

Heap& heap() { return *static_cast<Heap*>(host().heap); }
Header* headers() { return static_cast<Header*>(host().heap); }

/// 1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 14, 16, 20, ...
constexpr uint64_t length_of(uint32_t size) {
  return size < 4 ? size + 1 : uint64_t{5 + size % 4} << (size / 4 - 1);
}

constexpr uint32_t size_for(uint64_t length) {
  if (length <= 4) return length - 1;
  const uint32_t shift = 61 - __builtin_clzl(length - 1);
  return 4 * shift + ((length - 1) >> shift);
}
static_assert(length_of(size_for(9)) == 10 && length_of(size_for(16)) == 16);
static_assert(length_of(kSmallSizes - 1) * sizeof(Header) == 1024);
static_assert(length_of(kSizes - 1) >= uint64_t{1} << 31);

uint32_t shards_of(uint32_t size) { return size < kSmallSizes ? kShards : 1; }
uint32_t own_shard() { return linear_thread_id() + 97 * gpu::block_id(); }

List& list_of(uint32_t size, uint32_t shard) {
  return size < kSmallSizes ? heap().small[size][shard % kShards] : heap().large[size];
}

bool try_set_first(List& list, List seen, uint32_t first) {
  return atomic::replace<kDevice>(list, seen, ((seen >> 32) + 1) << 32 | first);
}

/// A thread that loses a race moves on to the next shard. Gives up at an empty one.
Header* pop(uint32_t size, uint32_t shard) {
  for (;; ++shard) {
    List& list = list_of(size, shard);
    const List seen = atomic::load<kDevice>(list);
    if (static_cast<uint32_t>(seen) == 0) return nullptr;
    atomic::fence<kDevice>();  // Pairs with push(), for the link and all earlier use of the block.
    Header& block = headers()[static_cast<uint32_t>(seen)];
    if (try_set_first(list, seen, atomic::load<kDevice>(block.next))) return &block;
  }
}

void push(Header& block) {
  for (uint32_t shard = own_shard();; ++shard) {
    List& list = list_of(block.size, shard);
    const List seen = atomic::load<kDevice>(list);
    atomic::store<kDevice>(block.next, static_cast<uint32_t>(seen));
    atomic::fence<kDevice>();
    if (try_set_first(list, seen, &block - headers())) return;
  }
}

/// Small blocks add without retrying, and so may overshoot when the heap is all but used up.
Header* cut(uint32_t size) {
  const uint64_t length = length_of(size);
  const uint64_t room = host().heap_bytes / sizeof(Header) - kFirst;
  uint64_t start = atomic::load<kDevice>(heap().cut);
  if (size < kSmallSizes) {
    if (start + length <= room) start = atomic::add<kDevice>(heap().cut, length);
  } else {
    while (start + length <= room && !atomic::replace<kDevice>(heap().cut, start, start + length)) {
    }
  }
  if (start + length > room) return nullptr;
  atomic::fence<kDevice>();  // Pairs with try_uncut().
  Header& block = headers()[kFirst + start];
  block.size = size;
  return &block;
}

bool try_uncut(Header& block, uint64_t length) {
  const uint64_t start = &block - headers() - kFirst;
  uint64_t end = start + length;
  atomic::fence<kDevice>();  // This thread's use of the block ends before another's begins.
  return atomic::replace<kDevice>(heap().cut, end, start);
}

/// Frees a run of any length as blocks of the usual sizes.
void release(Header* run, uint64_t length) {
  while (length > 0) {
    run->size = length_of(size_for(length)) == length ? size_for(length) : size_for(length) - 1;
    run->mark = Header::kFree;
    const uint64_t own = length_of(run->size);
    push(*run);
    run += own;
    length -= own;
  }
}

/// Takes all free blocks, and returns the first of a chain. Each has `owner` as its padding and its
/// length as its size.
uint32_t gather(uint32_t owner) {
  uint32_t first = 0;
  for (uint32_t size = 0; size < kSizes; ++size) {
    for (uint32_t shard = 0; shard < shards_of(size); ++shard) {
      while (Header* block = pop(size, shard)) {
        block->size = length_of(size);
        block->padding = owner;
        block->mark = Header::kGathered;
        atomic::store<kDevice>(block->next, first);
        first = block - headers();
      }
    }
  }
  return first;
}

/// Another thread finds no free block meanwhile, but it had just looked in vain or would soon.
[[gnu::cold, gnu::noinline]] void merge_free_blocks() {
  const uint32_t owner = atomic::add<kDevice>(heap().merges, 1);
  const uint32_t first = gather(owner);
  const Header* end = headers() + host().heap_bytes / sizeof(Header);
  for (uint32_t index = first; index != 0; index = headers()[index].next) {
    Header& run = headers()[index];
    while (run.mark == Header::kGathered && &run + run.size < end) {
      Header& next = (&run)[run.size];
      if (next.mark != Header::kGathered || next.padding != owner) break;
      next.mark = Header::kFree;
      run.size += next.size;
    }
  }
  // Releasing a run overwrites the links inside it, so the runs get a chain of their own first.
  uint32_t runs = 0;
  for (uint32_t index = first, next = 0; index != 0; index = next) {
    next = headers()[index].next;
    if (headers()[index].mark != Header::kGathered) continue;
    headers()[index].next = runs;
    runs = index;
  }
  while (runs != 0) {
    Header& run = headers()[runs];
    runs = run.next;
    run.mark = Header::kFree;
    if (!try_uncut(run, run.size)) release(&run, run.size);
  }
}

Header* find_block(uint32_t size) {
  if (Header* block = pop(size, own_shard())) return block;
  if (Header* block = cut(size)) return block;
  for (uint32_t larger = size; larger < kSizes; ++larger) {
    for (uint32_t shard = 0; shard < shards_of(larger); ++shard) {
      Header* block = pop(larger, shard);
      if (block == nullptr) continue;
      block->size = size;
      release(block + length_of(size), length_of(larger) - length_of(size));
      return block;
    }
  }
  return nullptr;
}

Header& live_header(void* memory) {
  const uint64_t offset = static_cast<char*>(memory) - static_cast<char*>(host().heap);
  Header* header = static_cast<Header*>(memory) - 1;
  const bool is_inside = offset > abi::device::kHeapHeaderBytes && offset <= host().heap_bytes &&
                         offset % kAlignment == 0;
  if (is_inside && header->mark == Header::kLive) return *header;
  fail(is_inside && header->mark == Header::kFree
           ? "a block was freed twice"
           : "an address was freed that device code has not allocated");
}

}  // namespace

[[gnu::noinline]] void* try_allocate(size_t bytes, size_t alignment) {
  alignment = max(alignment, kAlignment);
  if (bytes >= host().heap_bytes || alignment >= host().heap_bytes - bytes) return nullptr;
  const uint32_t size = size_for(divide_up(bytes + alignment, sizeof(Header)));
  Header* block = nullptr;
#pragma nounroll
  for (int attempt = 0; attempt < 2 && block == nullptr; ++attempt) {
    if (attempt > 0) merge_free_blocks();
    block = find_block(size);
  }
  if (block == nullptr) return nullptr;
  const uint32_t padding =
      (-reinterpret_cast<uintptr_t>(block + 1) & (alignment - 1)) / sizeof(Header);
  Header& header = block[padding];
  header.mark = Header::kLive;
  header.size = block->size;
  header.padding = padding;
  atomic::store<kDevice>(header.next, min<uint64_t>(bytes, UINT32_MAX));
  return &header + 1;
}

void* allocate(size_t bytes, const char* purpose, size_t alignment) {
  if (void* memory = try_allocate(bytes, alignment)) return memory;
  fail("the device's heap of %u MiB lacks %u bytes for %s; raise GANTRY_GPU_HEAP_SIZE",
       host().heap_bytes >> 20, bytes, text(purpose));
}

[[gnu::noinline]] void free(void* memory) {
  if (memory == nullptr) return;
  Header& header = live_header(memory);
  header.mark = Header::kFree;
  Header& block = *(&header - header.padding);
  if (block.size < kSmallSizes || !try_uncut(block, length_of(block.size))) push(block);
}

// The checker knows it by name, like try_allocate and free.
[[gnu::noinline]] void* move(void* to, void* from, size_t bytes) {
  if (from == nullptr) return to;
  const Header& header = live_header(from);
  const size_t held = (length_of(header.size) - header.padding - 1) * sizeof(Header);
  if (bytes > 0) __builtin_memcpy(to, from, min(bytes, held));
  free(from);
  return to;
}

// The size of a live block needs only the low byte of its word.
// Out of line, like all that touches a header, which the checker would take for an overrun.
[[gnu::noinline]] void set_tag(void* memory, uint8_t tag) {
  live_header(memory).size |= uint32_t{tag} << 8;
}

[[gnu::noinline]] Tagged take_tag(void* memory) {
  Header& header = live_header(memory);
  const Tagged tagged{.tag = static_cast<uint8_t>(header.size >> 8), .bytes = header.next};
  header.size &= UINT8_MAX;
  return tagged;
}

uint32_t index_of(const void* memory) { return static_cast<const Header*>(memory) - headers(); }
void* at(uint32_t index) { return headers() + index; }

}  // namespace gantry::device::heap
