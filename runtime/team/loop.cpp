#include "team/loop.h"

#include <utility>

#include "base/settings.h"
#include "team/team.h"

namespace gantry::team {

using base::ScheduleKind;

Schedule resolve_schedule(abi::ScheduleCode code, int64_t chunk, const base::Icvs& icvs) {
  Schedule schedule{.kind = ScheduleKind::kStatic,
                    .chunk = static_cast<uint64_t>(std::max<int64_t>(chunk, 1)),
                    .monotonic = !code.nonmonotonic,
                    .ordered = code.ordered};
  switch (code.kind) {
    case abi::Schedule::kStaticChunked:
    case abi::Schedule::kStaticSimd:
      break;
    case abi::Schedule::kDynamic:
      schedule.kind = ScheduleKind::kDynamic;
      break;
    case abi::Schedule::kGuided:
    case abi::Schedule::kGuidedSimd:
      schedule.kind = ScheduleKind::kGuided;
      break;
    case abi::Schedule::kRuntime:
    case abi::Schedule::kRuntimeSimd:
      schedule.kind = icvs.schedule;
      schedule.chunk = icvs.schedule == ScheduleKind::kAuto ? 0 : icvs.chunk;
      schedule.monotonic |= icvs.monotonic;
      break;
    default:
      schedule.chunk = 0;
  }
  return schedule;
}

Loop::Method Loop::choose_method(const Member& self, const Schedule& schedule) const {
  if (self.team().size() == 1 || chunks_ == 0) {
    return schedule.keeps_chunks_apart ? Method::kRoundRobin : Method::kBlock;
  }
  if (schedule.kind == ScheduleKind::kGuided) return Method::kGuided;
  if (schedule.kind != ScheduleKind::kDynamic) {
    return schedule.chunk == 0 ? Method::kBlock : Method::kRoundRobin;
  }
  // In a doacross loop a thread that starts in the middle would only wait.
  const bool in_any_order = !schedule.monotonic && !schedule.ordered &&
                            !self.doacross.is_active() && !base::settings().loops_are_monotonic;
  const bool is_worth_it = chunks_ > uint64_t{2} * self.team().size();
  return in_any_order && is_worth_it && chunks_ <= sync::StealableRange::kLimit ? Method::kStealing
                                                                                : Method::kCounter;
}

void Loop::begin(Member& self, const Space& space, const Schedule& schedule) {
  leave(self);
  Team& team = self.team();
  space_ = space;
  chunk_size_ = std::max<uint64_t>(schedule.chunk, 1);
  chunks_ = chunks_in(space.count, chunk_size_);
  is_ordered_ = schedule.ordered && team.size() > 1;
  method_ = choose_method(self, schedule);
  next_own_ = method_ == Method::kGuided ? 0 : self.index;
  current_ = {};
  if (!is_ordered_ && (method_ == Method::kBlock || method_ == Method::kRoundRobin)) return;

  slot_ = self.progress.enter(self);
  if (slot_ == nullptr) return leave(self);
  if (method_ != Method::kStealing) return;
  own_range_ = &self.ranges[self.progress.index()];
  own_range_->open(shares(self).of(self.index));
}

void Loop::leave(Member& self) {
  method_ = Method::kDone;
  is_ordered_ = false;
  owes_turn_ = false;
  if (std::exchange(slot_, nullptr) != nullptr) self.progress.leave(self);
}

Chunk Loop::next_slowly(Member& self) {
  if (owes_turn_) {
    begin_ordered(self);
    pass_turn(self);
  }
  current_ = take_chunk(self);
  iteration_ = current_.begin;
  owes_turn_ = is_ordered_;
  if (current_.count == 0) leave(self);
  return current_;
}

Chunk Loop::take_chunk(Member& self) {
  const uint32_t threads = self.team().size();
  const auto numbered = [&](uint64_t number) {
    return number < chunks_ ? chunk_of(space_.count, chunk_size_, number) : Chunk{};
  };
  switch (method_) {
    case Method::kBlock:
      method_ = Method::kDone;
      return block_of(space_.count, threads, self.index);
    case Method::kRoundRobin:
      return numbered(std::exchange(next_own_, next_own_ + threads));
    case Method::kCounter:
      return numbered(draw());
    case Method::kGuided:
      return take_guided(threads);
    case Method::kStealing:
      return steal(self);
    case Method::kDone:
      break;
  }
  return {};
}

// A chunk's size follows from those before it, so a thread draws only a number and works out the
// rest. Drawing iterations would take a load and a compare-and-swap that may fail.
Chunk Loop::take_guided(uint32_t threads) {
  const uint64_t number = draw();
  Chunk chunk = current_;
  for (; next_own_ <= number; ++next_own_) {
    const uint64_t left = space_.count - chunk.end();
    const uint64_t share = chunks_in(left, uint64_t{2} * threads);
    chunk = {.begin = chunk.end(), .count = std::min(left, std::max(chunk_size_, share))};
  }
  return chunk;
}

// The last chunk is in nobody's share. Compiled code reads its lastprivate values after its final
// chunk, so the thread that runs the last one may run no other after it. It therefore goes to the
// first thread that finds nothing to steal.
sync::Shares Loop::shares(const Member& self) const {
  return {.numbers = static_cast<uint32_t>(chunks_ - 1), .owners = self.team().size()};
}

Chunk Loop::steal(Member& self) {
  const auto range_of = [&](uint32_t thread) -> sync::StealableRange& {
    return self.team().member(thread).ranges[self.progress.index()];
  };
  if (const auto number = shares(self).steal_for(self.index, range_of)) {
    return chunk_of(space_.count, chunk_size_, *number);
  }
  method_ = Method::kDone;
  // Looking first spares most threads a write to the slot. Relaxed, as in draw().
  if (slot_->next.load(std::memory_order_relaxed) != 0 ||
      slot_->next.exchange(1, std::memory_order_relaxed) != 0) {
    return {};
  }
  return chunk_of(space_.count, chunk_size_, chunks_ - 1);
}

void Loop::begin_ordered(Member& self) {
  if (!owes_turn_) return;
  self.team().wait_unless_cancelled([&] { return slot_->ordered_turn.load() == current_.begin; });
}

void Loop::end_ordered(Member& self) {
  if (owes_turn_ && iteration_ + 1 == current_.end()) pass_turn(self);
}

void Loop::pass_turn(Member& self) {
  owes_turn_ = false;
  // Release: it publishes the region's writes. Unlike an exchange it need not wait for them before
  // it fetches its own line. The fence then orders it before the look for sleepers.
  slot_->ordered_turn.store(current_.end(), std::memory_order_release);
  std::atomic_thread_fence(std::memory_order_seq_cst);
  self.team().bell().ring();
}

}  // namespace gantry::team
