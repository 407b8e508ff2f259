// A team of threads, and each thread's place in it. A team outlives its regions, to be used again.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "base/call.h"
#include "base/float_control.h"
#include "base/icvs.h"
#include "base/lock.h"
#include "base/wait.h"
#include "sync/barrier.h"
#include "sync/stealable_range.h"
#include "task/arena.h"
#include "task/task.h"
#include "team/body.h"
#include "team/device_defaults.h"
#include "team/doacross.h"
#include "team/loop.h"
#include "team/placement.h"

namespace gantry::team {

class Team;

/// An initial thread and all the threads below it: the program's, a kernel's, or those of one team
/// of a league.
struct ContentionGroup {
  const DeviceDefaults* defaults = nullptr;  ///< Of the device that it is on.
  int team_number = 0;
  int team_count = 1;
  uint64_t trip_count = 0;             ///< Of the loop that a kernel's teams will share, if known.
  base::Lock* league_lock = nullptr;   ///< Orders the reductions of a league's teams.
  uint32_t* granted_teams = nullptr;   ///< Where a tool wants the size of a kernel's league.
  std::atomic<int> extra_threads = 0;  ///< Beside the initial one; counted only under a limit.
  std::vector<std::byte> dynamic_shared;  ///< What a kernel asked for each of its teams.
};

/// What a region inherits from the place where it is encountered.
struct Region {
  base::Icvs icvs;
  const Member* parent = nullptr;  ///< Null for an initial thread's implicit region.
  ContentionGroup* group = nullptr;
  int level = 0;
  int active_level = 0;
  int league_teams = 0;  ///< If not 0, the threads run this many teams of a league between them.
  Placement origin;      ///< The encountering thread's.
  base::Binding binding = base::Binding::kFalse;

  bool operator==(const Region&) const = default;
};

/// One thread's place in a team.
struct Member : task::Seat {
  Team& team() const;

  task::Task implicit_task;
  task::Running outer{};  ///< What the thread was doing when it joined.
  Placement placement;
  sync::Barrier::Round round = 0;  ///< The last one at which it arrived.
  uint32_t singles_met = 0;
  bool has_met_single = false;  ///< In this region.
  LoopProgress progress;
  Loop loop;
  Doacross doacross;
  void* scratch = nullptr;  ///< The shared block that GCC's code has asked for in this loop.

  // Other threads write what follows.
  alignas(base::kCacheLine) std::array<sync::StealableRange, kLoopSlots> ranges;
  alignas(base::kCacheLine) std::atomic<void*> partial_result = nullptr;
};

class Team : public task::Arena {
 public:
  explicit Team(uint32_t size);
  Team(const Team&) = delete;
  Team& operator=(const Team&) = delete;
  ~Team();

  Member& member(uint32_t index) { return members_[index]; }
  LoopSlot& loop_slot(size_t index) { return loop_slots_->slots[index]; }
  const Region& region() const { return region_; }
  Body body() const;

  /// The leader calls these between regions. They write only what differs from the last region, so
  /// that the rest stays in the other threads' caches.
  void set_region(const Region& region) {
    if (size() == 1 || region != region_) region_ = region;
  }
  void set_body(const Body& body);

  /// Gives a worker the floating-point modes that the leader had when it set the body.
  void adopt_float_control() const;

  /// Makes `self`'s implicit task the calling thread's current one, and undoes that.
  void enter(Member& self) const;
  static void leave(Member& self) { task::running = self.outer; }

  /// Waits for all the team's threads and tasks.
  void barrier(Member& self);

  /// The same for the threads of a league, which are inside their own teams and have no tasks left.
  void meet_as_league(Member& self);

  /// Before join() or await_fork(), lets every thread see that the region is over. Without it a
  /// worker learns that only when the next one begins, which is too late for a tool.
  void meet_at_end(Member& self);

  /// The two halves of the barrier between regions. The leader returns from join() when all the
  /// others have arrived, and lets them go with fork(), which is its own arrival. The others spend
  /// that time in await_fork().
  void join();
  void fork();
  void await_fork(Member& self);

  /// Whether `self` is the first to reach its next single construct.
  bool claim_single(Member& self);

  /// Cancels the current loop or sections, which always end at the next barrier.
  void cancel_work(const Member& self) { cancelled_work_.store(work_number(self)); }
  bool work_is_cancelled(const Member& self) const {
    return cancelled_work_.load() == work_number(self);
  }

  /// A wait that is no task scheduling point. Returns false if the region was cancelled first,
  /// since the thread that is waited for may then never come.
  template <class Done>
  bool wait_unless_cancelled(Done done) {
    bool is_done = false;
    base::wait_until(
        bell(),
        [&] {
          is_done = done();
          return is_done || is_cancelled.load();
        },
        base::kNever, base::Wait::kTurn);
    return is_done;
  }

  base::Lock& reduction_lock() { return reduction_lock_; }

  ContentionGroup own_group;        ///< Used if the team is an initial thread's.
  const void* lone_code = nullptr;  ///< For debuggers: where the region of a team of one is.
  void* copyprivate_source = nullptr;
  std::atomic<uint32_t> users = 0;  ///< Threads that may still touch it; the last deletes it.
  bool is_muted = false;            ///< The leader's events::is_muted, for the workers.

 private:
  static constexpr size_t kGateArguments = 5;

  /// The one cache line that moves for a fork, a barrier or a single.
  struct alignas(base::kCacheLine) Gate {
    std::atomic<uint32_t> arrivals = 0;
    std::atomic<uint32_t> singles_claimed = 0;
    uint32_t argument_count = 0;
    base::AnyFunction function = nullptr;
    std::array<base::Word, kGateArguments> arguments{};
  };
  static_assert(sizeof(Gate) == base::kCacheLine);

  struct alignas(base::kCacheLine) LoopSlots {
    std::array<LoopSlot, kLoopSlots> slots;
  };

  static uint64_t work_number(const Member& self) { return uint64_t{self.round} + 1; }
  void finish_work(Member& self);
  void meet_after_cancellation(Member& self);

  Gate gate_;
  Region region_;
  base::FloatControl float_control_;
  sync::Barrier barrier_;
  std::unique_ptr<Member[]> members_;
  std::unique_ptr<LoopSlots> loop_slots_;
  std::vector<base::Word> many_arguments_;

  /// Not on the gate's line, which those who are done would keep taking from the holder.
  alignas(base::kCacheLine) base::Lock reduction_lock_;

  alignas(base::kCacheLine) std::atomic<uint64_t> cancelled_work_ = 0;
  std::atomic<uint32_t> threads_at_end_ = 0;
  std::atomic<sync::Barrier::Round> round_of_last_at_end_ = 0;
};

inline Team& Member::team() const { return static_cast<Team&>(*arena); }

}  // namespace gantry::team
