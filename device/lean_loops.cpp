// The combined loop of a lean kernel: thread n of the whole grid takes iteration n, and goes on by
// the size of the grid. See compiler/passes/speed/lean_kernels.cpp.
#include "gpu.h"
#include "share.h"
#include "team.h"

// For a link without Gantry's plugin. Its users bring in this file, whose other functions only the
// plugin calls.
bool __gantry_is_lean() { return false; }

namespace gantry::device {

namespace {

/// Clang counts from zero. In the direct form the host has made sure that the grid has fewer than
/// 2^31 threads, and one for each iteration.
template <class T>
[[gnu::always_inline]] inline Share<T> share_in_grid(T upper, bool is_direct) {
  if (is_direct) {
    const uint32_t thread = gpu::block_id() * gpu::block_size() + gpu::thread_id();
    __builtin_assume(thread <= INT32_MAX);
    return {T(thread), upper, 1, T(thread) == upper};
  }
  const uint64_t thread = uint64_t{gpu::block_id()} * gpu::block_size() + gpu::thread_id();
  uint64_t threads = uint64_t{gpu::block_count()} * gpu::block_size();
  // The step past the last iteration must not overflow.
  if constexpr (sizeof(T) < sizeof threads) {
    const Range<T> range{0, upper};
    threads = min<uint64_t>(threads, range.headroom());
    if (thread >= threads) return range.nothing();
  }
  return {T(thread), upper, typename Range<T>::Unsigned(threads),
          uint64_t(upper) % threads == thread};
}

}  // namespace

// The first is for the `distribute`, which leaves the team the whole loop, and the second for the
// `for`. NOLINTBEGIN(bugprone-macro-parentheses): T is a type.
#define GANTRY_LEAN_LOOPS(suffix, T)                                                \
  GANTRY_KEPT_API [[gnu::always_inline]] void __gantry_distribute_in_grid_##suffix( \
      int32_t* has_last, T* /*lower*/, T* upper, T* stride, int32_t is_direct) {    \
    *has_last = share_in_grid(*upper, is_direct != 0).has_last ? 1 : 0;             \
    *stride = 0;                                                                    \
  }                                                                                 \
  GANTRY_KEPT_API [[gnu::always_inline]] void __gantry_for_in_grid_##suffix(        \
      int32_t* has_last, T* lower, T* upper, T* stride, int32_t is_direct) {        \
    const Share<T> share = share_in_grid(*upper, is_direct != 0);                   \
    *has_last = share.has_last ? 1 : 0;                                             \
    *lower = share.lower;                                                           \
    *stride = T(share.stride);                                                      \
  }
// NOLINTEND(bugprone-macro-parentheses)

GANTRY_LEAN_LOOPS(4, int32_t)
GANTRY_LEAN_LOOPS(4u, uint32_t)
GANTRY_LEAN_LOOPS(8, int64_t)
GANTRY_LEAN_LOOPS(8u, uint64_t)

GANTRY_KEPT_API [[gnu::always_inline]] void __gantry_sync_team() { gpu::sync_block_aligned(); }

}  // namespace gantry::device
