#include "team/team.h"

#include <algorithm>
#include <utility>

#include "base/invariant.h"
#include "base/settings.h"
#include "task/dependence_table.h"
#include "task/group.h"
#include "task/scheduler.h"

namespace gantry::team {

namespace {

using Outcome = sync::Barrier::Outcome;

constexpr int kLeadersHeadStart = 64;  // In pauses: about a microsecond.

/// Compiled code jumps from a cancelled loop to its barrier, past the calls that would end it.
void close_cancelled_work(Member& self) {
  self.loop.leave(self);
  const task::Group* group = self.implicit_task.group;
  if (group != nullptr && group->is_of_worksharing) task::abandon_group();
}

}  // namespace

Team::Team(uint32_t size)
    : barrier_(size, gate_.arrivals),
      members_(std::make_unique<Member[]>(size)),
      loop_slots_(size > 1 ? std::make_unique<LoopSlots>() : nullptr) {
  for (uint32_t i = 0; i < size; ++i) {
    add_seat(members_[i], size);
    members_[i].implicit_task.arena = this;
  }
}

Team::~Team() { delete members_[0].implicit_task.dependences; }

Body Team::body() const {
  const bool fits = gate_.argument_count <= kGateArguments;
  return {
      .function = gate_.function,
      .arguments = {fits ? gate_.arguments.data() : many_arguments_.data(), gate_.argument_count}};
}

void Team::set_body(const Body& body) {
  const size_t count = body.arguments.size();
  if (count > kGateArguments && !std::ranges::equal(body.arguments, many_arguments_)) {
    many_arguments_.assign(body.arguments.begin(), body.arguments.end());
  }
  const auto control = base::FloatControl::of_this_thread();
  base::write_if_changed(float_control_, control);
  // The workers spin on the gate, and could take its line back between these stores and the fork.
  base::write_if_changed(gate_.function, body.function);
  base::write_if_changed(gate_.argument_count, static_cast<uint32_t>(count));
  for (size_t i = 0; i < kGateArguments; ++i) {
    if (i < count) base::write_if_changed(gate_.arguments[i], body.arguments[i]);
  }
}

void Team::adopt_float_control() const {
  if (base::FloatControl::of_this_thread() == float_control_) return;
  if (base::settings().inherits_float_control) float_control_.give_to_this_thread();
}

void Team::enter(Member& self) const {
  self.implicit_task.icvs = region_.icvs;
  self.implicit_task.lock_tag = 0;
  self.placement = region_.origin;
  self.has_met_single = false;
  self.start_nesting_here();
  self.outer = task::running;
  task::running = {.task = &self.implicit_task, .seat = &self};
}

// A thread arrives only when all its own tasks and their descendants are complete. So once all have
// arrived no task is left, and the team needs no count of tasks that every thread would write.
void Team::barrier(Member& self) {
  GANTRY_ASSERT(&self.team() == this, "a thread is at another team's barrier");
  if (work_is_cancelled(self)) [[unlikely]] {
    close_cancelled_work(self);
  }
  task::wait_for_descendants();
  const sync::Barrier::Round round = ++self.round;
  if (size() == 1) return;
  if (barrier_.arrive(self.index, round) == Outcome::kOpened) return bell().ring();
  task::help_until(base::Wait::kBarrier, [&] { return barrier_.is_open(round); });
}

void Team::meet_as_league(Member& self) {
  const sync::Barrier::Round round = ++self.round;
  if (barrier_.arrive(self.index, round) == Outcome::kOpened) return bell().ring();
  base::wait_until(
      bell(), [&] { return barrier_.is_open(round); }, base::kNever, base::Wait::kBarrier);
}

// After a cancellation, threads skip different numbers of barriers on their way to the end. Those
// that are there stand in at barriers until a round in which every thread was.
void Team::meet_after_cancellation(Member& self) {
  self.loop.leave(self);
  while (self.implicit_task.group != nullptr) task::abandon_group();
  round_of_last_at_end_.store(self.round + 1);
  threads_at_end_.fetch_add(1);
  do {
    barrier(self);
  } while (threads_at_end_.load() < size() || round_of_last_at_end_.load() != self.round);
}

void Team::finish_work(Member& self) {
  if (base::settings().cancellation) [[unlikely]] {
    meet_after_cancellation(self);
  }
  task::wait_for_descendants();
}

void Team::meet_at_end(Member& self) {
  finish_work(self);
  barrier(self);
}

void Team::join() {
  Member& leader = members_[0];
  finish_work(leader);
  const sync::Barrier::Round round = ++leader.round;
  if (size() > 1) {
    task::help_until(base::Wait::kRegionEnd, [&] { return barrier_.awaits_only_leader(round); });
  }
  forget_tasks();
  if (threads_at_end_.load() != 0) threads_at_end_.store(0);
}

void Team::fork() {
  barrier_.arrive(0, members_[0].round);
  bell().ring();
}

void Team::await_fork(Member& self) {
  finish_work(self);
  const sync::Barrier::Round round = ++self.round;
  if (barrier_.arrive(self.index, round) != Outcome::kNothing) bell().ring();
  task::help_until(base::Wait::kRegionEnd, [&] { return barrier_.is_open(round); });
}

bool Team::claim_single(Member& self) {
  if (size() == 1) return true;
  uint32_t claimed = self.singles_met++;
  // Relaxed: a single construct orders nothing on entry.
  const auto is_free = [&] {
    return gate_.singles_claimed.load(std::memory_order_relaxed) == claimed;
  };
  // A region's first one usually goes on with the data that is in the leader's cache.
  if (!std::exchange(self.has_met_single, true) && self.index != 0) {
    for (int i = 0; i < kLeadersHeadStart && is_free(); ++i) base::relax();
  }
  return is_free() && gate_.singles_claimed.compare_exchange_strong(claimed, claimed + 1,
                                                                    std::memory_order_relaxed);
}

}  // namespace gantry::team
