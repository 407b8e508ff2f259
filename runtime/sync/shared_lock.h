// A reader-writer lock whose readers write no common cache line.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>

#include "base/lock.h"
#include "base/wait.h"

namespace gantry::sync {

/// A reader counts itself in at a slot of its own and then checks for a writer; a writer announces
/// itself and then waits for every slot to empty. Both steps are sequentially consistent, so one
/// of the two always sees the other. Readers give way to writers.
class SharedLock {
 public:
  void lock_shared() {
    std::atomic<uint32_t>& readers = slots_[slot_of_this_thread()].readers;
    readers.fetch_add(1);
    if (writing_.load()) [[unlikely]] {
      queue_behind_writer(readers);
    }
  }

  void unlock_shared() {
    slots_[slot_of_this_thread()].readers.fetch_sub(1);
    bell_.ring();
  }

  void lock() {
    writers_.lock();
    writing_.store(true);
    const uint32_t used = slots_in_use();
    for (uint32_t i = 0; i < used; ++i) {
      base::wait_until(bell_, [&] { return slots_[i].readers.load() == 0; });
    }
  }

  void unlock() {
    // Release: publishes the writer's changes to readers that pass without `writers_`.
    writing_.store(false, std::memory_order_release);
    writers_.unlock();
  }

  /// In the child of a fork that held the lock: forgets readers that were just backing off.
  void forget_readers() {
    for (Slot& slot : slots_) slot.readers = 0;
  }

  /// Threads get the slots in turn, and share them when there are more.
  static constexpr uint32_t kSlots = 32;

  static uint32_t slot_of_this_thread() {
    if (thread_number == 0) [[unlikely]] {
      thread_number = threads_seen.fetch_add(1) + 1;
    }
    return (thread_number - 1) % kSlots;
  }

  static uint32_t slots_in_use() {
    const uint64_t seen = threads_seen.load();
    return seen < kSlots ? static_cast<uint32_t>(seen) : kSlots;
  }

 private:
  struct alignas(base::kCacheLine) Slot {
    std::atomic<uint32_t> readers = 0;
  };

  [[gnu::noinline]] void queue_behind_writer(std::atomic<uint32_t>& readers) {
    unlock_shared();
    const std::scoped_lock no_writer(writers_);
    readers.fetch_add(1);
  }

  static inline constinit std::atomic<uint64_t> threads_seen = 0;
  static inline constinit thread_local uint64_t thread_number = 0;

  base::Lock writers_;
  std::atomic<bool> writing_ = false;
  base::Bell bell_;
  std::array<Slot, kSlots> slots_;
};

}  // namespace gantry::sync
