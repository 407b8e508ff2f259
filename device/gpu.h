// The hardware. Each vendor's header defines, in namespace gpu:
//
//   thread_id, block_size, block_id, block_count, warp_size, lane_id
//   active_lanes, ballot, read_lane, sync_warp    among the lanes of a warp
//   sync_block                a barrier that threads may reach from different code
//   sync_block_aligned        one that all reach from the same code
//   try_sync_first            one for the first threads only; false if the hardware has none
//   fence_block, fence_device, fence_system    each at least an acquire and a release
//   fence_sequential          a sequentially consistent one, for the system
//   pause                     for every round of a spin
//   clock
//   kLanesRunInLockstep       if set, a lane that spins stops the other lanes of its warp
//   kPacksArguments           if set, variadic arguments are not padded to their alignment
#pragma once

#include <stddef.h>
#include <stdint.h>

#if defined(__NVPTX__)
#include "vendor/nvptx.h"
#elif defined(__AMDGPU__)
#include "vendor/amdgcn.h"
#endif

/// An entry point.
#define GANTRY_API extern "C"

/// One that the optimiser may add calls to, so it must outlive the link's first clean-up.
#define GANTRY_KEPT_API extern "C" [[gnu::used]]

/// One that a program may replace, as it may on the host.
#define GANTRY_LIBRARY_API extern "C" [[gnu::weak]]

/// Defines a variable of which each block has its own. It starts as garbage.
#define GANTRY_PER_BLOCK [[clang::loader_uninitialized]]

namespace gantry::device {

template <class T>
using Shared = T [[clang::address_space(3)]];

inline constexpr uint32_t kMostThreads = 1024;

template <class T>
constexpr T min(T a, T b) {
  return a < b ? a : b;
}

template <class T>
constexpr T max(T a, T b) {
  return a < b ? b : a;
}

/// `count` / `size`, rounded up.
template <class T>
constexpr T divide_up(T count, T size) {
  return count == 0 ? 0 : (count - 1) / size + 1;
}

/// The calling thread's number in a block of up to three dimensions.
inline uint32_t linear_thread_id() {
  using namespace gpu;
  return thread_id(0) + block_size(0) * (thread_id(1) + block_size(1) * thread_id(2));
}

/// The lanes of the calling thread's warp that are among the block's first `threads`.
inline uint64_t lanes_among(uint32_t threads) {
  const uint32_t before = gpu::thread_id() & -gpu::warp_size();
  return UINT64_MAX >> (64 - min(threads - before, gpu::warp_size()));
}

}  // namespace gantry::device
