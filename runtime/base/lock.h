// The lock behind omp_lock_t, critical sections and Gantry's own tables.
#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>  // IWYU pragma: export (for std::scoped_lock)

#include "base/os.h"

namespace gantry::base {

/// One futex word, free when zero, so it fits GCC's omp_lock_t and needs no set-up in a critical
/// section's name. It is not fair: a queue would move the protected data between caches at every
/// hand-over, and stalls whenever the next in line is not running.
class Lock {
 public:
  /// Names the holder, for those who want to ask holder(). From 1 to kLastTag.
  using Tag = uint32_t;
  static constexpr Tag kLastTag = UINT32_MAX >> 1;

  bool try_lock(Tag tag = 1) { return try_store(tag << 1); }

  void lock(Tag tag = 1) {
    if (!try_lock(tag)) [[unlikely]] {
      lock_contended(tag << 1);
    }
  }

  void unlock() {
    // Release: hands the protected data to the next holder.
    if ((word_.exchange(0, std::memory_order_release) & kSleepers) != 0) [[unlikely]] {
      futex_wake(word_, 1);
    }
  }

  /// Zero if free. Relaxed: the answer can be trusted only by the holder, which wrote it.
  Tag holder() const { return word_.load(std::memory_order_relaxed) >> 1; }

 private:
  static constexpr uint32_t kSleepers = 1;

  bool try_store(uint32_t held) {
    uint32_t expected = 0;
    // Acquire: pairs with unlock(). A failed attempt reads nothing else.
    return word_.compare_exchange_strong(expected, held, std::memory_order_acquire,
                                         std::memory_order_relaxed);
  }

  bool spin_to_store(uint32_t held);
  void lock_contended(uint32_t held);

  std::atomic<uint32_t> word_ = 0;  ///< Twice the holder's tag, plus kSleepers.
};
static_assert(sizeof(Lock) == 4);

}  // namespace gantry::base
