// What a team shares for each of its loops, and when that may be used again.
#pragma once

#include <atomic>
#include <cstdint>

#include "base/os.h"
#include "sync/barrier.h"

namespace gantry::team {

struct Member;

/// With nowait, a thread may be this many loops ahead of another before it has to wait.
inline constexpr uint32_t kLoopsAhead = 8;

/// Slots come in pairs on one cache line. While a loop uses one, its threads clear the other for
/// the loop that comes kLoopsAhead later. So nobody counts departures, which every thread would
/// write.
inline constexpr uint32_t kLoopSlots = 2 * kLoopsAhead;

struct alignas(base::kCacheLine / 2) LoopSlot {
  std::atomic<uint64_t> next = 0;          ///< The number of a chunk.
  std::atomic<uint64_t> ordered_turn = 0;  ///< The iteration whose ordered region may run.
  std::atomic<void*> block = nullptr;      ///< See share_block().
  std::atomic<uint32_t> block_takers = 0;

  LoopSlot() = default;
  LoopSlot(const LoopSlot&) = delete;
  LoopSlot& operator=(const LoopSlot&) = delete;
  ~LoopSlot();
};

/// How far one thread has come through its team's loops.
class LoopProgress {
 public:
  /// Waits for the team's next slot. Null if the region was cancelled meanwhile.
  LoopSlot* enter(Member& self);
  void leave(Member& self);

  /// Of the slot last entered, and of each member's range that goes with it.
  uint32_t index() const { return index_of(entered_ - 1); }

 private:
  static uint32_t index_of(uint64_t loop) {
    return loop % kLoopsAhead * 2 + loop / kLoopsAhead % 2;
  }

  bool await_stragglers(Member& self);

  uint64_t entered_ = 0;
  uint64_t left_by_all_ = 0;        ///< As far as this thread knows.
  sync::Barrier::Round round_ = 0;  ///< Of the barrier before the last loop.
  std::atomic<uint64_t> left_ = 0;  ///< Read only by threads that are far ahead.
};

}  // namespace gantry::team
