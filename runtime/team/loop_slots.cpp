#include "team/loop_slots.h"

#include <algorithm>
#include <utility>

#include "team/shared_block.h"
#include "team/team.h"

namespace gantry::team {

LoopSlot::~LoopSlot() { release_block(block.load()); }

LoopSlot* LoopProgress::enter(Member& self) {
  Team& team = self.team();
  // A barrier shows that everyone has left the earlier loops, unless some skipped them.
  if (std::exchange(round_, self.round) != self.round && !team.is_cancelled.load()) {
    left_by_all_ = entered_;
  }
  ++entered_;
  if (entered_ - left_by_all_ > kLoopsAhead && !await_stragglers(self)) return nullptr;
  return &team.loop_slot(index());
}

bool LoopProgress::await_stragglers(Member& self) {
  Team& team = self.team();
  uint64_t least = entered_;
  for (uint32_t i = 0; i < team.size(); ++i) {
    const std::atomic<uint64_t>& left = team.member(i).progress.left_;
    if (!team.wait_unless_cancelled([&] { return left.load() + kLoopsAhead >= entered_; })) {
      return false;
    }
    least = std::min(least, left.load());
  }
  left_by_all_ = least;
  return true;
}

// Everyone had left the twin's last loop before this one was entered, and nobody enters its next
// before all have left this one.
void LoopProgress::leave(Member& self) {
  const uint32_t twin = index() ^ 1U;
  self.ranges[twin].make_fresh();
  if (self.index == 0) {
    LoopSlot& slot = self.team().loop_slot(twin);
    // Relaxed: the store below publishes these.
    slot.next.store(0, std::memory_order_relaxed);
    slot.ordered_turn.store(0, std::memory_order_relaxed);
    slot.block_takers.store(0, std::memory_order_relaxed);
  }
  left_.store(entered_);
  self.team().bell().ring();
}

}  // namespace gantry::team
