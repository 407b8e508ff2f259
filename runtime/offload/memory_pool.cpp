#include "offload/memory_pool.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "base/sanitizer.h"
#include "events/data_events.h"

namespace gantry::offload {

using backend::DeviceAddress;

namespace {

/// The checker and the sanitizers want to see each block come and go.
bool is_watched() { return events::data::are_heard() || base::sanitizer::watches_memory(); }

}  // namespace

MemoryPool::SizeClass& MemoryPool::class_of(size_t bytes, Cohort cohort) {
  static_assert(kLeastAlignment << (kClasses - 1) == kLargestSmall);
  return classes_[static_cast<size_t>(cohort)][std::countr_zero(bytes / kLeastAlignment)];
}

Block MemoryPool::allocate(size_t bytes, size_t alignment, Cohort cohort) {
  if (is_watched()) return {.address = allocate_from_device(bytes, alignment)};
  const size_t least = std::max({bytes, alignment, kLeastAlignment});
  if (least <= kLargestSmall) return allocate_small(std::bit_ceil(least), cohort);
  return least > PTRDIFF_MAX ? Block{}
                             : allocate_large(least, std::max(alignment, kLeastAlignment));
}

Block MemoryPool::allocate_small(size_t bytes, Cohort cohort) {
  SizeClass& size_class = class_of(bytes, cohort);
  std::unique_lock guard(lock_);
  if (!size_class.free.empty()) {
    const DeviceAddress address = size_class.free.back();
    size_class.free.pop_back();
    return {.address = address, .bytes = bytes, .cohort = cohort};
  }
  if (size_class.untouched_bytes == 0) {
    guard.unlock();
    const DeviceAddress slab = allocate_from_device(kSlabBytes, bytes);
    if (slab == 0) return {};
    guard.lock();
    // Another thread may have added a slab meanwhile.
    for (size_t at = 0; at < size_class.untouched_bytes; at += bytes) {
      size_class.free.push_back(size_class.untouched + at);
    }
    size_class.slabs.push_back(slab);
    size_class.untouched = slab;
    size_class.untouched_bytes = kSlabBytes;
  }
  size_class.untouched_bytes -= bytes;
  return {.address = std::exchange(size_class.untouched, size_class.untouched + bytes),
          .bytes = bytes,
          .cohort = cohort};
}

Block MemoryPool::allocate_large(size_t bytes, size_t alignment) {
  {
    const std::scoped_lock guard(lock_);
    const auto fits = [&](const Block& block) {
      return block.bytes >= bytes && block.bytes - bytes <= bytes / 4 &&
             block.address % alignment == 0;
    };
    const auto newest = std::find_if(cache_.rbegin(), cache_.rend(), fits);
    if (newest != cache_.rend()) {
      const Block block = *newest;
      cache_.erase(std::next(newest).base());
      cached_bytes_ -= block.bytes;
      return block;
    }
  }
  return {.address = allocate_from_device(bytes, alignment), .bytes = bytes};
}

DeviceAddress MemoryPool::allocate_from_device(size_t bytes, size_t alignment) {
  const DeviceAddress address = device_.allocate(bytes, alignment, backend::MemoryKind::kDevice);
  if (address != 0) return address;
  trim();
  return device_.allocate(bytes, alignment, backend::MemoryKind::kDevice);
}

void MemoryPool::release(Block block) {
  if (is_watched()) return free({block});
  if (block.bytes <= kLargestSmall) {
    const std::scoped_lock guard(lock_);
    class_of(block.bytes, block.cohort).free.push_back(block.address);
    return;
  }
  if (block.bytes > kMostCachedBytes) return free({block});
  std::vector<Block> evicted;
  {
    const std::scoped_lock guard(lock_);
    cache_.push_back(block);
    cached_bytes_ += block.bytes;
    while (cached_bytes_ > kMostCachedBytes || cache_.size() > kMostCachedBlocks) {
      evicted.push_back(cache_.front());
      cached_bytes_ -= cache_.front().bytes;
      cache_.erase(cache_.begin());
    }
  }
  free(evicted);
}

void MemoryPool::take_idle_slabs(SizeClass& size_class, size_t bytes, std::vector<Block>& idle) {
  std::vector<DeviceAddress>& free = size_class.free;
  for (; size_class.untouched_bytes > 0; size_class.untouched_bytes -= bytes) {
    free.push_back(std::exchange(size_class.untouched, size_class.untouched + bytes));
  }
  std::ranges::sort(free);
  std::vector<DeviceAddress> still_free;
  std::erase_if(size_class.slabs, [&](DeviceAddress slab) {
    const auto first = std::ranges::lower_bound(free, slab);
    const auto last = std::ranges::lower_bound(free, slab + kSlabBytes);
    const bool is_idle = std::cmp_equal(last - first, kSlabBytes / bytes);
    if (is_idle) {
      idle.push_back({.address = slab, .bytes = kSlabBytes});
    } else {
      still_free.insert(still_free.end(), first, last);
    }
    return is_idle;
  });
  free = std::move(still_free);
}

void MemoryPool::trim() {
  std::vector<Block> idle;
  {
    const std::scoped_lock guard(lock_);
    idle.swap(cache_);
    cached_bytes_ = 0;
    for (auto& classes : classes_) {
      for (size_t i = 0; i < kClasses; ++i) take_idle_slabs(classes[i], kLeastAlignment << i, idle);
    }
  }
  free(idle);
}

void MemoryPool::free(const std::vector<Block>& blocks) {
  for (const Block& block : blocks) device_.free(block.address, backend::MemoryKind::kDevice);
}

}  // namespace gantry::offload
