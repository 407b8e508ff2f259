// The device's heap, which all its images share. No thread ever waits for another in it.
#pragma once

#include "gpu.h"

namespace gantry::device::heap {

inline constexpr size_t kAlignment = 16;

/// Null if there is no room. `alignment` is a power of two.
void* try_allocate(size_t bytes, size_t alignment = kAlignment);

/// Fails the kernel if there is no room. `purpose` completes "... bytes for".
void* allocate(size_t bytes, const char* purpose, size_t alignment = kAlignment);

/// Takes null too. Fails the kernel if `memory` is not a live block.
void free(void* memory);

/// Copies up to `bytes` of block `from`, which may be null, and frees it. Returns `to`.
void* move(void* to, void* from, size_t bytes);

/// A live block may carry a number, which must be taken off before anything else is done with it.
struct Tagged {
  uint8_t tag;     ///< 0 if it had none.
  uint32_t bytes;  ///< That were asked for.
};
void set_tag(void* memory, uint8_t tag);
Tagged take_tag(void* memory);

/// A 32-bit name for a block, and back.
uint32_t index_of(const void* memory);
void* at(uint32_t index);

}  // namespace gantry::device::heap
