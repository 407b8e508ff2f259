// Cache-line aligned blocks for the runtime's short-lived objects, from per-thread free lists.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <new>
#include <utility>

#include "base/lock.h"
#include "base/os.h"

namespace gantry::base::slab {
namespace detail {

/// Small blocks come in steps of a cache line, and larger ones in powers of two up to 16 KiB.
inline constexpr size_t kSmallClasses = 8;
inline constexpr size_t kClasses = kSmallClasses + 5;
inline constexpr size_t kLargestSmall = kSmallClasses * kCacheLine;
inline constexpr uint32_t kBatch = 64;  ///< Blocks move between threads this many at a time.

struct Block {
  Block* next;
};

struct FreeList {
  Block* head;
  uint32_t length;
};

inline constinit size_t largest_small = kLargestSmall;
inline constinit thread_local std::array<FreeList, kClasses> free_lists{};

constexpr size_t small_class_of(size_t bytes) { return (bytes - 1) / kCacheLine; }
void* allocate_large(size_t bytes);
void release_large(void* block, size_t bytes);
void refill(size_t size_class);
void shed(size_t size_class, uint32_t count);

inline void* take(size_t size_class) {
  FreeList& list = free_lists[size_class];
  if (list.head == nullptr) [[unlikely]] {
    refill(size_class);
  }
  --list.length;
  // The next block may have been freed long ago, or by another thread.
  __builtin_prefetch(list.head->next, 1);
  return std::exchange(list.head, list.head->next);
}

inline void put(void* block, size_t size_class) {
  FreeList& list = free_lists[size_class];
  list.head = new (block) Block{list.head};
  if (++list.length == 2 * kBatch) [[unlikely]] {
    shed(size_class, kBatch);
  }
}

}  // namespace detail

/// Never returns null. The usual cost is a few loads and two stores.
inline void* allocate(size_t bytes) {
  if (bytes > detail::largest_small) [[unlikely]] {
    return detail::allocate_large(bytes);
  }
  return detail::take(detail::small_class_of(bytes));
}

/// Any thread may release a block. `bytes` is what was asked for.
inline void release(void* block, size_t bytes) {
  if (bytes > detail::largest_small) [[unlikely]] {
    return detail::release_large(block, bytes);
  }
  detail::put(block, detail::small_class_of(bytes));
}

/// Leaves every block to malloc. Call it before the first is allocated.
inline void bypass() { detail::largest_small = 0; }

/// Hands this thread's free blocks to the others, before it ends.
void retire_this_thread();

/// Guards the blocks that no thread holds. Held across fork.
Lock& depot_lock();

/// A base class that makes `new` and `delete` use slabs.
struct Allocated {
  // NOLINTNEXTLINE(misc-new-delete-overloads): its partner is the sized form below.
  static void* operator new(size_t bytes) { return allocate(bytes); }
  static void operator delete(void* block, size_t bytes) { release(block, bytes); }
};

}  // namespace gantry::base::slab
