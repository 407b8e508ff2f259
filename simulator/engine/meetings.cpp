// The part of a Team that makes threads wait for each other: barriers and warp operations.
#include <algorithm>
#include <bit>
#include <utility>

#include "simulator/engine/team.h"

namespace gantry::sim {
namespace {

// A shuffle from a lane that takes no part gives zero on AMD, and anything at all on NVIDIA.
constexpr uint64_t kJunk = 0xa5a5a5a5a5a5a5a5;

/// Calls `visit` with the number of each set bit.
template <class Visit>
void for_each_bit(uint64_t bits, Visit visit) {
  for (; bits != 0; bits &= bits - 1) visit(static_cast<uint32_t>(std::countr_zero(bits)));
}

/// The lanes among `lanes` whose thread satisfies `test`.
template <class Test>
LaneMask select(const Thread* warp, LaneMask lanes, Test test) {
  LaneMask chosen = 0;
  for_each_bit(lanes, [&](uint32_t lane) { chosen |= LaneMask{test(warp[lane])} << lane; });
  return chosen;
}

std::strong_ordering compare_paths(const Thread& a, const Thread& b) {
  return std::lexicographical_compare_three_way(a.stack.path(), a.registers.path_end,
                                                b.stack.path(), b.registers.path_end);
}

}  // namespace

void Team::wake(uint32_t warp, LaneMask lanes) {
  for_each_bit(lanes, [&](uint32_t lane) { make_ready((warp << warp_shift_) + lane); });
}

BarrierVotes Team::barrier(uint32_t id, uint32_t count, bool vote) {
  Thread& self = current();
  if (id >= kBarrierCount || (count != kWholeTeam && (count == 0 || count % 32 != 0))) {
    fail({.failure = Failure::kBadInstruction,
          .what = "used a barrier number above 15, or a count that is no multiple of the warp size",
          .frame = self.frame});
  }
  const uint32_t warp = current_warp();
  Barrier& barrier = barriers_[id];
  barrier.lanes[warp] |= current_lane();
  barrier.count = count;
  barrier.votes.in_favour += vote ? 1 : 0;
  ++barrier.votes.threads;
  busy_barriers_ |= 1U << id;
  warps_[warp].at_barrier |= current_lane();
  self.source = id;
  try_barrier(id, warp);
  try_convergence(warp);
  block(Wait::kBarrier);
  return std::bit_cast<BarrierVotes>(self.result);
}

// As in PTX, a warp arrives when all its live lanes have, and then counts as a whole warp.
void Team::try_barrier(uint32_t id, uint32_t warp) {
  Barrier& barrier = barriers_[id];
  if (barrier.lanes[warp] != warps_[warp].live) return;
  if (warps_[warp].live != 0) barrier.full_warps |= 1U << warp;
  const uint32_t arrived = std::popcount(barrier.full_warps) << warp_shift_;
  if (barrier.count == kWholeTeam ? barrier.full_warps != live_warps_ : arrived < barrier.count)
    return;
  if (launch_->has_strict_barriers && barrier.count == kWholeTeam && barrier.votes.threads != size_)
    return;

  for_each_bit(std::exchange(barrier.full_warps, 0), [&](uint32_t full) {
    const LaneMask lanes = std::exchange(barrier.lanes[full], 0);
    for_each_bit(lanes, [&](uint32_t lane) {
      threads_[(full << warp_shift_) + lane].result = std::bit_cast<uint64_t>(barrier.votes);
    });
    warps_[full].at_barrier = 0;
    wake(full, lanes);
  });
  if (registers_.observer != nullptr) registers_.observer->end_barrier();
  // Lanes of a warp that is not yet full stay for the next round.
  barrier.votes = {};
  if (std::ranges::all_of(std::span(barrier.lanes).first(warp_count_), std::logical_not()))
    busy_barriers_ &= ~(1U << id);
  watch_.note_event();
}

uint64_t Team::meet(LaneMask mask, WarpOperation operation, uint64_t value, uint32_t source) {
  Thread& self = current();
  if ((mask & current_lane()) == 0) {
    fail({.failure = Failure::kBadInstruction,
          .what = "is not in the mask of its own warp operation",
          .frame = self.frame});
  }
  self.mask = mask;
  self.operation = operation;
  self.value = value;
  self.source = source;
  const uint32_t warp = current_warp();
  warps_[warp].meeting |= current_lane();
  try_meeting(warp, self);
  try_convergence(warp);
  block(Wait::kMeeting);
  return self.result;
}

void Team::try_meeting(uint32_t warp, const Thread& thread) {
  const LaneMask lanes = thread.mask & warps_[warp].live;
  if ((lanes & ~warps_[warp].meeting) != 0) return;
  const auto agrees = [&](const Thread& other) {
    return (other.mask & warps_[warp].live) == lanes && other.operation == thread.operation;
  };
  if (select(&threads_[warp << warp_shift_], lanes, agrees) != lanes) return;
  warps_[warp].meeting &= ~lanes;
  operate(warp, lanes);
}

uint64_t Team::converge(WarpOperation operation, uint64_t value, uint32_t source) {
  Thread& self = current();
  self.operation = operation;
  self.value = value;
  self.source = source;
  join_convergence(Wait::kConvergence);
  return self.result;
}

void Team::keep_step(const void* address) {
  Thread& self = current();
  if (address != nullptr) self.held = address;
  join_convergence(Wait::kLockstep);
  if (address != nullptr) self.held = nullptr;
}

void Team::join_convergence(Wait wait) {
  Thread& self = current();
  self.registers.path_end = gantry_sim_thread.path_end;
  self.wait = wait;
  warps_[current_warp()].converging |= current_lane();
  try_convergence(current_warp());
  block(wait);
}

void Team::try_convergence(uint32_t warp) {
  const Warp& lanes = warps_[warp];
  const LaneMask stopped = lanes.at_barrier | lanes.meeting | lanes.converging | lanes.polling;
  if (lanes.converging != 0 && stopped == lanes.live) converge_hindmost(warp);
}

// Only the lanes that are furthest behind go on, since they may yet catch up with the others. If
// those are polling, they go on anyway.
void Team::converge_hindmost(uint32_t warp) {
  LaneMask hindmost = 0;
  for_each_bit(warps_[warp].converging | warps_[warp].polling, [&](uint32_t number) {
    const LaneMask lane = LaneMask{1} << number;
    const auto order = hindmost == 0 ? std::strong_ordering::less
                                     : compare_paths(lowest(warp, lane), lowest(warp, hindmost));
    if (std::is_lt(order)) hindmost = lane;
    if (std::is_eq(order)) hindmost |= lane;
  });
  hindmost &= warps_[warp].converging;
  if (hindmost == 0) return;
  warps_[warp].converging &= ~hindmost;
  // Lockstep is no synchronisation that a program may rely on, so an observer does not hear of it.
  if (lowest(warp, hindmost).wait == Wait::kLockstep) return wake(warp, hindmost);
  operate(warp, hindmost);
}

bool Team::is_stuck_in_lockstep() const {
  for (uint32_t warp = 0; warp < warp_count_; ++warp) {
    const Thread* lanes = &threads_[warp << warp_shift_];
    const auto is_held_up = [&](const Thread& spinner) {
      const auto holds_it = [&](const Thread& other) { return other.held == spinner.polled; };
      return spinner.polled != nullptr && select(lanes, warps_[warp].converging, holds_it) != 0;
    };
    if (select(lanes, warps_[warp].polling, is_held_up) != 0) return true;
  }
  return false;
}

/// Lets lanes go on that wait to converge with lanes that spin, as NVIDIA's may. Returns whether
/// there were any.
bool Team::split_warps() {
  bool has_split = false;
  for (uint32_t warp = 0; warp < warp_count_; ++warp) {
    if (warps_[warp].converging == 0) continue;
    // Lanes that converge in every round of their own spin gain nothing.
    has_split |= !lowest(warp, warps_[warp].converging).is_spinning;
    converge_hindmost(warp);
  }
  return has_split;
}

/// Gives each of `lanes` its result and wakes it.
void Team::operate(uint32_t warp, LaneMask lanes) {
  Thread* threads = &threads_[warp << warp_shift_];
  const Thread& first = lowest(warp, lanes);
  if (!first.is_spinning) watch_.note_event();
  if (registers_.observer != nullptr) registers_.observer->end_meeting(warp);
  const uint64_t absent = launch_->image->vendor == Vendor::kAmd ? 0 : kJunk;
  const LaneMask ballot =
      first.operation == WarpOperation::kBallot
          ? select(threads, lanes, [](const Thread& other) { return other.value != 0; })
          : 0;
  const auto result_for = [&](const Thread& self) -> uint64_t {
    switch (first.operation) {
      case WarpOperation::kBallot:
        return ballot;
      case WarpOperation::kShuffle:
        return (lanes >> self.source & 1) != 0 ? threads[self.source].value : absent;
      case WarpOperation::kFirst:
        return first.value;
      case WarpOperation::kMatch:
        break;
    }
    return select(threads, lanes, [&](const Thread& other) { return other.value == self.value; });
  };
  for_each_bit(lanes, [&](uint32_t lane) {
    threads[lane].result = result_for(threads[lane]);
    threads[lane].is_spinning = false;
  });
  wake(warp, lanes);
}

void Team::stop_waiting_for_exited(uint32_t warp) {
  for_each_bit(busy_barriers_, [&](uint32_t id) { try_barrier(id, warp); });
  for_each_bit(warps_[warp].meeting,
               [&](uint32_t lane) { try_meeting(warp, threads_[(warp << warp_shift_) + lane]); });
  try_convergence(warp);
}

}  // namespace gantry::sim
