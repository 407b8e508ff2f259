#include "backends/gpu/staging_pool.h"

#include "backends/gpu/stream_device.h"

namespace gantry::gpu {
namespace {

constexpr size_t kPage = 4096;
constexpr size_t kBlocksPerAllocation = 8;

/// The newest, which is the likeliest to be in a cache.
Staging pop(std::vector<Staging>& idle) {
  const Staging staging = idle.back();
  idle.pop_back();
  return staging;
}

}  // namespace

Staging StagingPool::take(size_t wanted) {
  const Staging chunk = wanted > tuning_.block ? take_chunk() : Staging{};
  return chunk.bytes != 0 ? chunk : take_block();
}

Staging StagingPool::take_chunk() {
  {
    const std::scoped_lock guard(lock_);
    if (!idle_chunks_.empty()) return pop(idle_chunks_);
    if (chunks_ == tuning_.most_chunks) return {};
    ++chunks_;
  }
  const uintptr_t chunk = device_.allocate_memory(tuning_.chunk, kPage, backend::MemoryKind::kHost);
  return {.address = chunk, .bytes = chunk != 0 ? tuning_.chunk : 0};
}

Staging StagingPool::take_block() {
  std::unique_lock guard(lock_);
  if (!idle_blocks_.empty()) return pop(idle_blocks_);
  guard.unlock();
  const uintptr_t first = device_.allocate_memory(kBlocksPerAllocation * tuning_.block, kPage,
                                                  backend::MemoryKind::kHost);
  if (first == 0) return {};
  guard.lock();
  for (size_t i = 0; i < kBlocksPerAllocation; ++i) {
    idle_blocks_.push_back({.address = first + i * tuning_.block, .bytes = tuning_.block});
  }
  return pop(idle_blocks_);
}

void StagingPool::give_back(Staging staging) {
  if (staging.bytes == 0) return;
  const std::scoped_lock guard(lock_);
  (staging.bytes == tuning_.block ? idle_blocks_ : idle_chunks_).push_back(staging);
}

}  // namespace gantry::gpu
