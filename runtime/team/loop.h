// Loops whose chunks are handed out one at a time: dynamic, guided, runtime and ordered ones.
#pragma once

#include <cstdint>

#include "abi/loops.h"
#include "base/icvs.h"
#include "sync/stealable_range.h"
#include "team/loop_slots.h"
#include "team/partition.h"

namespace gantry::team {

struct Member;

struct Schedule {
  base::ScheduleKind kind;
  uint64_t chunk;  ///< 0 for the kind's default.
  bool monotonic;
  bool ordered;
  bool keeps_chunks_apart = false;  ///< Even for a thread that is alone.
};

/// What the compiler's schedule means for a task with these control variables.
Schedule resolve_schedule(abi::ScheduleCode code, int64_t chunk, const base::Icvs& icvs);

/// One thread's view of the loop that it is in.
class Loop {
 public:
  void begin(Member& self, const Space& space, const Schedule& schedule);

  /// The thread's next chunk. After an empty one the thread has left the loop.
  Chunk next(Member& self) {
    if (method_ == Method::kStealing) {
      if (const auto number = own_range_->take()) {
        return {.begin = *number * chunk_size_, .count = chunk_size_};
      }
    } else if (method_ == Method::kCounter && !is_ordered_) {
      if (const uint64_t number = draw(); number < chunks_) {
        return chunk_of(space_.count, chunk_size_, number);
      }
    }
    return next_slowly(self);
  }

  /// Leaves early, when the loop is cancelled. Does nothing if the thread is in no loop.
  void leave(Member& self);

  const Space& space() const { return space_; }

  /// Tells this loop's ordered regions from those of any other that is under way.
  const void* identity() const { return slot_ != nullptr ? static_cast<const void*>(slot_) : this; }

  /// Around an ordered region, and after each iteration of an ordered loop.
  void begin_ordered(Member& self);
  void end_ordered(Member& self);
  void end_iteration() { ++iteration_; }

 private:
  enum class Method : uint8_t { kDone, kBlock, kRoundRobin, kCounter, kGuided, kStealing };

  Method choose_method(const Member& self, const Schedule& schedule) const;
  // Relaxed: the counter publishes nothing.
  uint64_t draw() { return slot_->next.fetch_add(1, std::memory_order_relaxed); }
  Chunk next_slowly(Member& self);
  Chunk take_chunk(Member& self);
  Chunk take_guided(uint32_t threads);
  Chunk steal(Member& self);
  sync::Shares shares(const Member& self) const;
  void pass_turn(Member& self);

  Method method_ = Method::kDone;
  bool is_ordered_ = false;
  bool owes_turn_ = false;  ///< Whether the current chunk has yet to let the next one proceed.
  sync::StealableRange* own_range_ = nullptr;
  uint64_t chunk_size_ = 1;
  Space space_;
  uint64_t chunks_ = 0;
  uint64_t next_own_ = 0;  ///< Of a static schedule; of a guided one, the chunk after `current_`.
  LoopSlot* slot_ = nullptr;
  Chunk current_;
  uint64_t iteration_ = 0;
};

}  // namespace gantry::team
