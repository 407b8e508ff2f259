// OpenMP's memory allocators, known by their omp_allocator_handle_t. No routine here takes the null
// handle for the default allocator: the caller knows the current task, and so which that is.
#pragma once

#include <cstddef>
#include <cstdint>

#include "base/allocator_traits.h"

namespace gantry::memory {

/// What the caller needs of a block.
struct Request {
  size_t size = 0;
  size_t alignment = 1;  ///< A power of two. Every block is aligned at least as malloc's are.
  bool zeroed = false;
};

/// `count` * `size`, or on overflow a size that no allocator can provide.
constexpr size_t array_size(size_t count, size_t size) {
  size_t product = 0;
  return __builtin_mul_overflow(count, size, &product) ? SIZE_MAX : product;
}

/// The allocator that OMP_ALLOCATOR asks for. Call it once: each call may make a new one.
uintptr_t initial_default_allocator();

/// A new allocator. The null handle if `space` is not a memory space or the traits conflict.
uintptr_t create_allocator(uintptr_t space, const base::AllocatorTraits& traits);

/// Ends an allocator from create_allocator(). Does nothing to any other.
void destroy_allocator(uintptr_t handle);

/// A block from the allocator or its fallbacks. Null if the size is 0 or the last fallback is
/// null_fb; if it is abort_fb, the program ends.
void* allocate(uintptr_t handle, Request request);

/// Moves the block at `data` into one of `size` bytes from `handle`, or from the block's own
/// allocator if `handle` is null. Neither `data` nor `size` may be zero. Fails as allocate() does,
/// and leaves the old block alone then.
void* reallocate(void* data, uintptr_t handle, size_t size);

/// Returns a block to the allocator that it came from. `data` may be null.
void release(void* data);

}  // namespace gantry::memory
