#include "barrier.h"

#include "events.h"

#include "abi/ident.h"
#include "atomic.h"

namespace gantry::device {
namespace {

/// Arrivals so far. The last of each round brings it up to a multiple of kRound.
GANTRY_PER_BLOCK Shared<uint32_t> arrivals;
constexpr uint32_t kRound = 2 * kMostThreads;

// The last thread waits like the others. If it branched around the loop, lanes in lockstep could be
// made to spin first and it would never get its turn.
void counted_barrier(uint32_t threads) {
  using atomic::kBlock;
  atomic::fence<kBlock>();  // What this thread has done comes before its arrival.
  const uint32_t before = atomic::add<kBlock>(arrivals, 1);
  if (before % kRound == threads - 1) atomic::add<kBlock>(arrivals, kRound - threads);
  while (atomic::load<kBlock>(arrivals) / kRound == before / kRound) gpu::pause();
  atomic::fence<kBlock>();  // And what the others have done comes before what follows.
}

}  // namespace

void reset_counted_barrier() { arrivals = 0; }

[[gnu::noinline]] void barrier_among_first(uint32_t threads) {
  if (threads == 1) return;
  if (threads == gpu::block_size()) return gpu::sync_block();
  if (!gpu::try_sync_first(threads)) counted_barrier(threads);
}

GANTRY_API void __kmpc_barrier(const abi::Location* /*where*/, int32_t /*thread*/) {
  if (!__gantry_is_lean()) __gantry_finish_tasks();
  team_barrier();
}

// Cancellation is never enabled on a GPU.
GANTRY_API int32_t __kmpc_cancel_barrier(const abi::Location* where, int32_t thread) {
  __kmpc_barrier(where, thread);
  return 0;
}

GANTRY_API int32_t __kmpc_cancel(const abi::Location* /*where*/, int32_t /*thread*/,
                                 int32_t /*kind*/) {
  return 0;
}

GANTRY_API int32_t __kmpc_cancellationpoint(const abi::Location* /*where*/, int32_t /*thread*/,
                                            int32_t /*kind*/) {
  return 0;
}

}  // namespace gantry::device
