// Blocks from ROCr's pools, and which GPUs may touch them.
#pragma once

#include <cstddef>
#include <cstdint>

#include "backends/hsa/machine.h"
#include "base/status.h"

namespace gantry::hsa {

/// A block of `pool` that `gpu` can use. Every GPU can use one that lies in host memory.
base::Status allocate_block(const Machine& machine, const Gpu& gpu, const Pool& pool, size_t bytes,
                            size_t alignment, uintptr_t& address);
base::Status free_block(uintptr_t address);

/// Whether the whole range lies in one block that `gpu` can use, be it Gantry's or the program's.
bool is_mapped_for(const Gpu& gpu, uintptr_t address, size_t bytes);

/// Lets every GPU use the program's own pages, at `on_gpu`.
base::Status lock_pages(uintptr_t address, size_t bytes, uintptr_t& on_gpu);
void unlock_pages(uintptr_t address);

/// Whether one call of lock_pages() covers the range, and has left it at the host's address.
bool is_locked_in_place(uintptr_t address, size_t bytes);

/// The GPU whose memory holds an address, and the block around that.
struct Residence {
  const Gpu* gpu = nullptr;  ///< Null for the host's memory.
  void* block = nullptr;
};

base::Status find_residence(const Machine& machine, uintptr_t address, Residence& residence);

/// Lets all peers of a block's GPU use it from now on.
base::Status share_with_peers(const Residence& residence);

}  // namespace gantry::hsa
