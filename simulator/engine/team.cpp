#include "simulator/engine/team.h"

#include <algorithm>
#include <memory>
#include <utility>

#include "base/diagnostics.h"

namespace gantry::sim {
namespace {

using boost::context::detail::transfer_t;

constexpr uint32_t kPollsPerTurn = 32;
constexpr size_t kSharedAlignment = 1024;

// Shared memory starts out undefined, and zeros would hide a program's reliance on them.
constexpr std::byte kJunk{0xa5};

/// Whoever is switched to stores the context of the one that left.
void land(transfer_t from) { *static_cast<Context*>(from.data) = from.fctx; }

void switch_to(Context next, Context& own) {
  land(boost::context::detail::jump_fcontext(next, &own));
}

std::array<uint32_t, 3> coordinates(uint64_t number, const std::array<uint32_t, 3>& extent) {
  if (number < extent[0]) return {static_cast<uint32_t>(number), 0, 0};
  const uint64_t row = number / extent[0];
  return {static_cast<uint32_t>(number % extent[0]), static_cast<uint32_t>(row % extent[1]),
          static_cast<uint32_t>(row / extent[1])};
}

}  // namespace

void Team::prepare(const Launch& launch, const TeamRegisters& registers) {
  launch_ = &launch;
  size_ = launch.block[0] * launch.block[1] * launch.block[2];
  warp_shift_ = std::countr_zero(launch.image->warp_size);
  warp_count_ = (size_ + launch.image->warp_size - 1) >> warp_shift_;
  if (threads_.size() < size_) threads_.resize(size_);

  registers_ = registers;
  shared_.assign(registers.shared_bytes + kSharedAlignment, kJunk);
  void* shared = shared_.data();
  size_t room = shared_.size();
  registers_.shared =
      static_cast<std::byte*>(std::align(kSharedAlignment, registers.shared_bytes, shared, room));
  registers_.dynamic_shared = registers_.shared + launch.kernel->shared_extent;
  if (launch.observer != nullptr) registers_.observer = &launch.observer->watch(registers_);
}

void Team::announce() {
  kernel_ = launch_->kernel;
  if (registers_.observer == nullptr) return;
  registers_.observer->begin_team(registers_);
  if (const Kernel* substitute = registers_.observer->substitute()) kernel_ = substitute;
}

void Team::begin(Share& share) {
  own_ = {.next = share.next, .end = launch_->kernel->may_wait != 0 ? share.next + 1 : share.end};
  share.next = own_.end;
  registers_.team = coordinates(own_.next, registers_.grid);
  started_ = 0;
  live_warps_ = UINT32_MAX >> (kMaxWarps - warp_count_);
  watch_.note_event();
  if (launch_->kernel->may_wait == 0) return;
  announce();
  for (uint32_t warp = 0; warp < warp_count_; ++warp) {
    const uint32_t lanes = std::min(registers_.warp_size, size_ - (warp << warp_shift_));
    warps_[warp] = {.live = UINT64_MAX >> (64 - lanes)};
  }
}

Team::State Team::run() {
  gantry_sim_team = registers_;
  for (;;) {
    running_team = this;
    if (const Context first = choose_next()) switch_to(first, host_);
    running_team = nullptr;
    if (fault_.failure != Failure::kNone) return State::kFailed;
    if (live_warps_ == 0) return State::kFinished;

    const SpinWatch::Verdict verdict = watch_.judge_stall(ready_count());
    if (!runs_in_lockstep() && split_warps()) continue;
    if (ready_count() == 0 || verdict == SpinWatch::Verdict::kHopeless) {
      declare_deadlock();
      return State::kFailed;
    }
    if (verdict == SpinWatch::Verdict::kWatchesOutside) return State::kStalled;
  }
}

void Team::declare_deadlock() {
  fault_.failure = Failure::kDeadlock;
  if (registers_.observer != nullptr) registers_.observer->note_deadlock();
}

void Team::abandon() {
  for (Thread& thread : threads_) {
    if (thread.stack.mapping != nullptr) stacks_.give_back(std::exchange(thread.stack, {}));
  }
  ready_begin_ = ready_end_ = busy_barriers_ = 0;
  barriers_ = {};
  fault_ = {};
}

void Team::run_fiber(transfer_t from) {
  land(from);
  Team& team = *running_team;
  team.launch_->kernel->may_wait != 0 ? team.run_new_threads() : team.run_all_threads();
  // All threads have started, so nobody takes this stack before the switch.
  team.stacks_.give_back(std::exchange(team.current().stack, {}));
  Context ended = nullptr;
  team.pass_on(ended);
  base::impossible("a simulated thread was resumed after its end");
}

void Team::run_new_threads() {
  for (;;) {
    Thread& thread = current();
    const std::array<uint32_t, 3> place = coordinates(current_, registers_.block);
    thread.registers = {
        .thread = place, .row_start = current_ - place[0], .path_end = thread.stack.path()};
    thread.is_spinning = false;
    thread.polled = thread.held = nullptr;
    gantry_sim_thread = thread.registers;
    polls_in_turn_ = 0;
    kernel_->entry(launch_->arguments.data());
    end_thread();
    if (started_ == size_) return;
    current_ = started_++;
    current().stack = std::exchange(thread.stack, {});
  }
}

void Team::run_all_threads() {
  for (; own_.next < own_.end; ++own_.next) {
    gantry_sim_team.team = registers_.team = coordinates(own_.next, registers_.grid);
    announce();
    for (uint32_t first = 0; first < size_; first += registers_.block[0]) {
      gantry_sim_thread = {.thread = coordinates(first, registers_.block), .row_start = first};
      kernel_->entry(launch_->arguments.data());
    }
  }
  started_ = size_;
  live_warps_ = 0;
}

void Team::end_thread() {
  const uint32_t index = current_warp();
  Warp& warp = warps_[index];
  warp.live &= ~current_lane();
  if (warp.live == 0) live_warps_ &= ~(1U << index);
  watch_.note_event();
  if ((busy_barriers_ | warp.meeting | warp.converging) != 0) stop_waiting_for_exited(index);
}

/// Makes the next thread current and returns its context. Null if no thread can run.
Context Team::choose_next() {
  if (started_ < size_) {
    current_ = started_++;
    const Stack& stack = current().stack = stacks_.take();
    if (stack.mapping != nullptr)
      return boost::context::detail::make_fcontext(stack.top, stack.top - stack.bottom, run_fiber);
    fault_ = {.failure = Failure::kOutOfMemory,
              .what = "got no stack, because the host is out of memory",
              .thread = current_};
    return nullptr;
  }
  if (ready_count() == 0) return nullptr;
  current_ = ready_[ready_begin_++ % kMaxThreads];
  gantry_sim_thread = current().registers;
  polls_in_turn_ = 0;
  return current().context;
}

void Team::pass_on(Context& own) {
  const Context next = choose_next();
  switch_to(next != nullptr ? next : host_, own);
}

/// Returns in the thread's next turn. It may be in line already.
void Team::block(Wait wait) {
  Thread& self = current();
  self.wait = wait;
  self.registers = gantry_sim_thread;
  if (started_ == size_ && ready_count() > 0 && ready_[ready_begin_ % kMaxThreads] == current_) {
    ++ready_begin_;
    polls_in_turn_ = 0;
    return;
  }
  pass_on(self.context);
}

void Team::yield() {
  Thread& self = current();
  self.wait = Wait::kPoll;
  self.registers = gantry_sim_thread;
  Warp& warp = warps_[current_warp()];
  if (runs_in_lockstep()) {
    warp.polling |= current_lane();
    try_convergence(current_warp());
  }
  make_ready(current_);
  if (started_ == size_ && watch_.end_turn(ready_count())) {
    switch_to(host_, self.context);
  } else {
    block(Wait::kPoll);
  }
  warp.polling &= ~current_lane();
}

void Team::poll(const void* address, uint64_t value, bool has_written) {
  Thread& self = current();
  if (self.stack.holds(address)) return;
  if (address != nullptr) self.polled = address;
  if (has_written) self.held = address;
  const bool is_shared =
      address >= registers_.shared && address < registers_.shared + registers_.shared_bytes;
  self.is_spinning = watch_.note_poll(address, value, is_shared);
  if (++polls_in_turn_ == kPollsPerTurn) yield();
}

void Team::sleep() {
  watch_.note_sleep();
  yield();
}

void Team::fail(const Fault& fault) {
  fault_ = fault;
  fault_.thread = gantry_sim_thread.row_start + gantry_sim_thread.thread[0];
  Context failed = nullptr;
  switch_to(host_, failed);
  base::impossible("a simulated thread was resumed after its failure");
}

}  // namespace gantry::sim
