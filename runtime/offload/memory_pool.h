// Device memory, kept for reuse because drivers are slow to hand it out.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "backends/device.h"
#include "base/lock.h"

namespace gantry::offload {

/// What one construct maps in great numbers tends to go together and in order. Kept apart from what
/// comes and goes singly, its memory stays in order too, and the processor can prefetch it.
enum class Cohort : uint8_t { kSingly, kInBulk };

struct Block {
  backend::DeviceAddress address = 0;  ///< Zero for no block.
  size_t bytes = 0;
  Cohort cohort = Cohort::kSingly;
};

/// Small blocks are powers of two cut from slabs; large ones pass through a bounded cache. All the
/// bookkeeping is on the host. A block comes back only when no queued work uses it any more.
class MemoryPool {
 public:
  static constexpr size_t kLeastAlignment = 64;
  static constexpr size_t kLargestSmall = size_t{32} << 10;
  static constexpr size_t kMostCachedBytes = size_t{512} << 20;

  explicit MemoryPool(backend::Device& device) : device_(device) {}

  /// No block if the device is out of memory even after trim().
  Block allocate(size_t bytes, size_t alignment, Cohort cohort = Cohort::kSingly);
  void release(Block block);
  std::string why_no_memory() { return device_.why_no_memory(); }

  /// Gives back to the device all that is not in use.
  void trim();

  base::Lock& lock() { return lock_; }

 private:
  static constexpr size_t kClasses = 10;
  static constexpr size_t kSlabBytes = size_t{256} << 10;
  static constexpr size_t kMostCachedBlocks = 32;

  struct SizeClass {
    std::vector<backend::DeviceAddress> free;
    std::vector<backend::DeviceAddress> slabs;
    backend::DeviceAddress untouched = 0;  ///< The rest of the newest slab.
    size_t untouched_bytes = 0;
  };

  SizeClass& class_of(size_t bytes, Cohort cohort);
  Block allocate_small(size_t bytes, Cohort cohort);
  Block allocate_large(size_t bytes, size_t alignment);
  backend::DeviceAddress allocate_from_device(size_t bytes, size_t alignment);
  static void take_idle_slabs(SizeClass& size_class, size_t bytes, std::vector<Block>& idle);
  void free(const std::vector<Block>& blocks);

  backend::Device& device_;
  base::Lock lock_;  ///< Never held while the device is called.
  std::array<std::array<SizeClass, kClasses>, 2> classes_;  ///< For each Cohort.
  std::vector<Block> cache_;                                ///< Oldest first.
  size_t cached_bytes_ = 0;
};

}  // namespace gantry::offload
