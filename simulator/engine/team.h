// One team of simulated threads, which take turns on one host thread.
#pragma once

#include <array>
#include <bit>
#include <boost/context/detail/fcontext.hpp>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "simulator/engine/grid.h"
#include "simulator/engine/hooks.h"
#include "simulator/engine/interface.h"
#include "simulator/engine/spin_watch.h"
#include "simulator/engine/stacks.h"

namespace gantry::sim {

// Boost's fiber class ends a suspended fiber by throwing through it, which kernels cannot bear.
using Context = boost::context::detail::fcontext_t;

inline constexpr uint32_t kMaxThreads = 1024;
inline constexpr uint32_t kMaxWarps = kMaxThreads / 32;
inline constexpr uint32_t kBarrierCount = 16;

/// What a thread last stopped for.
enum class Wait : uint8_t { kPoll, kBarrier, kMeeting, kConvergence, kLockstep };

struct Thread {
  Context context = nullptr;
  ThreadRegisters registers{};
  Stack stack;
  const void* frame = nullptr;  ///< Of the hook that it last called.
  Wait wait = Wait::kPoll;
  bool is_spinning = false;      ///< It has polled in vain since its last warp operation.
  const void* polled = nullptr;  ///< The last address.
  /// What it has taken with an atomic update and not given back, or is about to write.
  const void* held = nullptr;
  WarpOperation operation{};
  uint32_t source = 0;  ///< The lane that it shuffles from, or the barrier that it is at.
  LaneMask mask = 0;
  uint64_t value = 0;
  uint64_t result = 0;
};

/// Why a team has failed.
struct Fault {
  Failure failure = Failure::kNone;
  const char* what = nullptr;          ///< Completes "thread 3 ...".
  std::optional<const void*> address;  ///< Follows `what`.
  const void* instruction = nullptr;   ///< These two come from a signal.
  const void* stack_pointer = nullptr;
  const void* frame = nullptr;
  uint32_t thread = 0;
};

/// Threads start in order and each runs until it must wait, so a fiber is made only when the thread
/// before has stopped halfway. Waiting threads resume first come, first served.
class Team {
 public:
  enum class State : uint8_t { kFinished, kStalled, kFailed };

  explicit Team(StackPool& stacks) : stacks_(stacks) {}

  /// The team whose code the calling host thread is in, or null.
  static Team* running() { return running_team; }

  /// Readies it for teams of `launch`. It fills in the team's number and shared memory.
  void prepare(const Launch& launch, const TeamRegisters& registers);

  /// Makes it the first team of `share`, and takes that out. Teams whose threads never wait have
  /// nothing to keep apart, so then it stands for all of them in turn.
  void begin(Share& share);

  /// Runs it until it ends, or only spins on something outside itself.
  State run();

  /// Whether run() has done more than spin since the last call.
  bool take_movement() { return watch_.take_movement(); }

  /// Whether a lane spins on something that another holds, which waits for it in lockstep.
  bool is_stuck_in_lockstep() const;

  /// Makes its fault a deadlock.
  void declare_deadlock();

  /// Gives up the threads that have not ended.
  void abandon();

  // For the running thread; see hooks.h.
  Thread& current() { return threads_[current_]; }
  BarrierVotes barrier(uint32_t id, uint32_t count, bool vote);
  uint64_t meet(LaneMask mask, WarpOperation operation, uint64_t value, uint32_t source);
  uint64_t converge(WarpOperation operation, uint64_t value, uint32_t source);
  void keep_step(const void* address);
  void poll(const void* address, uint64_t value, bool has_written);
  void sleep();
  void note_clock() { watch_.note_clock(); }
  [[noreturn]] void fail(const Fault& fault);

  // For reports.
  const Launch& launch() const { return *launch_; }
  const TeamRegisters& registers() const { return registers_; }
  const Fault& fault() const { return fault_; }
  std::span<const Thread> threads() const { return std::span(threads_).first(size_); }
  const Stack& current_stack() const { return threads_[current_].stack; }

 private:
  struct Warp {
    LaneMask live = 0;
    // These three are blocked.
    LaneMask at_barrier = 0;
    LaneMask meeting = 0;
    LaneMask converging = 0;
    LaneMask polling = 0;  ///< In lockstep, those that have given way and whose paths are known.
  };

  struct Barrier {
    std::array<LaneMask, kMaxWarps> lanes{};
    uint32_t full_warps = 0;  ///< A bit for each warp all of whose live lanes are here.
    uint32_t count = 0;
    BarrierVotes votes{};
  };

  // team.cpp: taking turns.
  static void run_fiber(boost::context::detail::transfer_t from);
  void announce();
  void run_new_threads();
  void run_all_threads();
  void end_thread();
  void make_ready(uint32_t thread) { ready_[ready_end_++ % kMaxThreads] = thread; }
  uint32_t ready_count() const { return ready_end_ - ready_begin_; }
  Context choose_next();
  void pass_on(Context& own);
  void block(Wait wait);
  void yield();
  bool runs_in_lockstep() const { return launch_->image->vendor == Vendor::kAmd; }

  // meetings.cpp: barriers and warp operations.
  uint32_t current_warp() const { return current_ >> warp_shift_; }
  LaneMask current_lane() const { return LaneMask{1} << (current_ % (1U << warp_shift_)); }
  Thread& lowest(uint32_t warp, LaneMask lanes) {
    return threads_[(warp << warp_shift_) + std::countr_zero(lanes)];
  }
  void wake(uint32_t warp, LaneMask lanes);
  void try_barrier(uint32_t id, uint32_t warp);
  void try_meeting(uint32_t warp, const Thread& thread);
  void join_convergence(Wait wait);
  void try_convergence(uint32_t warp);
  bool split_warps();
  void converge_hindmost(uint32_t warp);
  void operate(uint32_t warp, LaneMask lanes);
  void stop_waiting_for_exited(uint32_t warp);

  static inline constinit thread_local Team* running_team = nullptr;

  StackPool& stacks_;
  const Launch* launch_ = nullptr;
  const Kernel* kernel_ = nullptr;  ///< The launch's, or its substitute.
  TeamRegisters registers_{};
  std::vector<std::byte> shared_;
  std::vector<Thread> threads_;
  Share own_;
  uint32_t size_ = 0;
  uint32_t warp_shift_ = 0;
  uint32_t warp_count_ = 0;
  uint32_t live_warps_ = 0;     ///< A bit for each.
  uint32_t busy_barriers_ = 0;  ///< A bit for each that a thread is at.
  uint32_t started_ = 0;
  uint32_t current_ = 0;
  uint32_t polls_in_turn_ = 0;
  uint32_t ready_begin_ = 0;
  uint32_t ready_end_ = 0;
  Context host_ = nullptr;
  Fault fault_;
  std::array<Warp, kMaxWarps> warps_;
  std::array<uint16_t, kMaxThreads> ready_{};
  std::array<Barrier, kBarrierCount> barriers_;
  SpinWatch watch_;
};

}  // namespace gantry::sim
