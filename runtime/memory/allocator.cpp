// Pools and fallbacks: which allocator serves a request, and what it is charged.
#include "memory/allocator.h"

#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <cstring>

#include "base/diagnostics.h"
#include "base/growing_set.h"
#include "base/settings.h"
#include "memory/block.h"
#include "memory/space.h"

namespace gantry::memory {

/// Counts the bytes that one access group holds from an allocator with a pool_size. Headers and
/// padding are not counted. Its operations are relaxed because the count guards no memory.
class Pool {
 public:
  explicit Pool(pthread_t group) : group_(group) {}

  bool operator==(pthread_t group) const { return group_ == group; }

  /// Adds `size` unless the total would pass `limit`.
  bool charge(size_t size, size_t limit) {
    size_t used = used_.load(std::memory_order_relaxed);
    do {
      if (size > limit - used) return false;
    } while (!used_.compare_exchange_weak(used, used + size, std::memory_order_relaxed));
    return true;
  }

  void refund(size_t size) { used_.fetch_sub(size, std::memory_order_relaxed); }

 private:
  pthread_t group_;
  std::atomic<size_t> used_ = 0;
};

namespace {

using base::TraitValue;

struct Allocator {
  Space space;
  base::AllocatorTraits traits;
  TraitValue fallback = TraitValue::kDefaultMemoryFallback;
  base::GrowingSet<Pool> pools;
};

constexpr Allocator predefined(MemoryKind kind, TraitValue fallback) {
  return {.space = {.kind = kind}, .traits = {}, .fallback = fallback, .pools = {}};
}

constinit Allocator ordinary = predefined(MemoryKind::kOrdinary, TraitValue::kNullFallback);
constinit Allocator high_bandwidth =
    predefined(MemoryKind::kHighBandwidth, TraitValue::kDefaultMemoryFallback);
constinit Allocator large_capacity =
    predefined(MemoryKind::kLargeCapacity, TraitValue::kDefaultMemoryFallback);
constinit Allocator pinned = {
    .space = {}, .traits = {.pinned = true}, .fallback = TraitValue::kNullFallback, .pools = {}};
constinit Allocator managed = {.space = {.is_for_kernels = true},
                               .traits = {},
                               .fallback = TraitValue::kNullFallback,
                               .pools = {}};

Allocator& find_allocator(uintptr_t handle) {
  if (base::is_address_handle(handle)) return *reinterpret_cast<Allocator*>(handle);
  if (handle == base::kHighBandwidthAllocator) return high_bandwidth;
  if (handle == base::kLargeCapacityAllocator) return large_capacity;
  if (handle == base::kGnuPinnedAllocator) return pinned;
  if (handle == base::kGnuManagedAllocator || base::is_llvm_target_handle(handle)) return managed;
  if (base::is_predefined_allocator(handle)) return ordinary;
  base::fail("%zu is not an allocator; use a predefined one or the result of omp_init_allocator",
             handle);
}

/// The pool that the calling thread draws on; null if the allocator has no limit.
Pool* pool_of(Allocator& allocator) {
  if (allocator.traits.pool_size == 0) return nullptr;
  const bool is_per_thread = allocator.traits.access == TraitValue::kThread;
  return &allocator.pools.find_or_add(is_per_thread ? pthread_self() : pthread_t{});
}

/// A block from `allocator` itself. If it is to replace a block of the same pool, it takes over
/// that one's charge, so that a block can grow to fill its pool.
Header* try_allocator(Allocator& allocator, Request request, Header* replaced) {
  Pool* pool = pool_of(allocator);
  if (pool == nullptr) return obtain_block(request, allocator.space, allocator.traits);
  const size_t credit = replaced != nullptr && replaced->pool == pool ? replaced->size : 0;
  const size_t growth = request.size - std::min(request.size, credit);
  if (!pool->charge(growth, allocator.traits.pool_size)) return nullptr;
  Header* block = obtain_block(request, allocator.space, allocator.traits);
  if (block == nullptr) {
    pool->refund(growth);
    return nullptr;
  }
  block->pool = pool;
  if (credit > 0) replaced->pool = nullptr;
  if (credit > request.size) pool->refund(credit - request.size);
  return block;
}

/// The allocator to try after `failed`; null if there is none. The chain ends because an allocator
/// can name only one made before it.
Allocator* fallback_of(const Allocator& failed, size_t size) {
  switch (failed.fallback) {
    case TraitValue::kDefaultMemoryFallback:
      return &ordinary;
    case TraitValue::kAllocatorFallback:
      return &find_allocator(failed.traits.fallback_allocator);
    case TraitValue::kAbortFallback:
      base::fail("an allocator cannot provide %zu bytes, and its fallback trait is abort_fb; %s",
                 size,
                 failed.traits.pool_size > 0 ? "raise its pool_size or choose another fallback"
                                             : "ask for less or choose another fallback");
    default:
      return nullptr;
  }
}

Header* allocate_block(uintptr_t handle, Request request, Header* replaced) {
  for (Allocator* allocator = &find_allocator(handle); allocator != nullptr;
       allocator = fallback_of(*allocator, request.size)) {
    // A fallback keeps the alignment asked for so far: the program may rely on it.
    request.alignment = std::max(request.alignment, allocator->traits.alignment);
    Header* block = try_allocator(*allocator, request, replaced);
    if (block == nullptr) continue;
    block->allocator = handle;
    return block;
  }
  return nullptr;
}

}  // namespace

uintptr_t initial_default_allocator() {
  const base::AllocatorRequest& request = base::settings().allocator;
  if (request.predefined != base::kNullAllocator) return request.predefined;
  return create_allocator(request.space, request.traits);
}

uintptr_t create_allocator(uintptr_t space, const base::AllocatorTraits& traits) {
  const std::optional<Space> found = find_space(space);
  if (!found || !base::are_consistent(traits)) return base::kNullAllocator;
  const TraitValue fallback = traits.fallback.value_or(
      found->is_for_devices ? TraitValue::kNullFallback : TraitValue::kDefaultMemoryFallback);
  return reinterpret_cast<uintptr_t>(
      new Allocator{.space = *found, .traits = traits, .fallback = fallback, .pools = {}});
}

void destroy_allocator(uintptr_t handle) {
  if (!base::is_address_handle(handle)) return;
  auto* allocator = reinterpret_cast<Allocator*>(handle);
  allocator->pools.clear();
  delete allocator;
}

void* allocate(uintptr_t handle, Request request) {
  if (request.size == 0) return nullptr;
  Header* block = allocate_block(handle, request, nullptr);
  return block != nullptr ? block->data() : nullptr;
}

void* reallocate(void* data, uintptr_t handle, size_t size) {
  Header& old = header_of(data);
  if (handle == base::kNullAllocator) handle = old.allocator;
  Header* block = allocate_block(handle, {.size = size}, &old);
  if (block == nullptr) return nullptr;
  std::memcpy(block->data(), data, std::min(size, old.size));
  release(data);
  return block->data();
}

void release(void* data) {
  if (data == nullptr) return;
  Header& header = header_of(data);
  if (header.pool != nullptr) header.pool->refund(header.size);
  discard_block(header);
}

}  // namespace gantry::memory
