#include "simulator/engine/worker.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <memory>
#include <thread>
#include <vector>

#include "base/diagnostics.h"
#include "simulator/engine/report.h"
#include "simulator/engine/signals.h"
#include "simulator/engine/team.h"

namespace gantry::sim {
namespace {

using Clock = std::chrono::steady_clock;

// In a standstill only the host or another kernel can help, so there is no hurry after a while.
constexpr std::chrono::milliseconds kEagerness{20};
constexpr std::chrono::microseconds kNap{200};
constexpr std::chrono::seconds kPatience{10};

// The host or another kernel could still write what a wave waits for, though no lock works so.
constexpr std::chrono::seconds kPatienceWithLockstep{1};

/// Runs one team after another. Only when all running teams wait does it take on a further one,
/// which they may be waiting for: a real GPU holds many at once.
class Worker {
 public:
  void work_on(Grid& grid, Outcome& outcome) {
    grid_ = &grid;
    share_ = {};
    witness_ = {};
    prepared_ = 0;
    stacks_.set_size(grid.host_stack_bytes());
    grid.standstill().join();
    while (!grid.has_stopped() && (resident_ > 0 || admit())) make_pass(outcome);
    grid.standstill().leave();

    for (; resident_ > 0; --resident_) teams_[resident_ - 1]->abandon();
    teams_.resize(std::min<size_t>(teams_.size(), 1));
    stacks_.trim(std::min(kMaxThreads, kStackBudget / std::max(grid.launch().host_threads, 1U)));
  }

 private:
  bool admit() {
    if (resident_ == grid_->most_resident()) return false;
    if (share_.next == share_.end) share_ = grid_->take_share();
    if (share_.next == share_.end) return false;
    if (resident_ == teams_.size()) teams_.push_back(std::make_unique<Team>(stacks_));
    if (resident_ == prepared_) teams_[prepared_++]->prepare(grid_->launch(), grid_->registers());
    teams_[resident_++]->begin(share_);
    return true;
  }

  void make_pass(Outcome& outcome) {
    bool has_moved = false;
    for (size_t i = 0; i < resident_;) {
      Team& team = *teams_[i];
      const Team::State state = team.run();
      has_moved |= team.take_movement();
      if (state == Team::State::kFailed) return report(team, outcome);
      if (state == Team::State::kFinished) {
        std::swap(teams_[i], teams_[--resident_]);
      } else {
        ++i;
      }
    }
    if (resident_ == 0 && !witness_.has_confirmed) return;
    if (has_moved || !witness_.has_confirmed) last_movement_ = Clock::now();
    if (grid_->standstill().end_pass(witness_, has_moved)) return break_standstill(outcome);
    if (!has_moved) std::this_thread::yield();
  }

  void report(const Team& team, Outcome& outcome) {
    if (grid_->stop()) set_failure(outcome, team.fault().failure, describe_failure(team));
  }

  void break_standstill(Outcome& outcome) {
    if (admit()) return;
    const Clock::duration waited = Clock::now() - last_movement_;
    for (size_t i = 0; i < resident_ && waited > kPatienceWithLockstep; ++i) {
      if (!teams_[i]->is_stuck_in_lockstep()) continue;
      teams_[i]->declare_deadlock();
      return report(*teams_[i], outcome);
    }
    if (waited > kEagerness) std::this_thread::sleep_for(kNap);
    if (waited > kPatience && grid_->claim_warning())
      base::warn("%s", describe_long_wait(*teams_.front(), kPatience.count()).c_str());
  }

  StackPool stacks_;
  std::vector<std::unique_ptr<Team>> teams_;  ///< The resident ones come first.
  size_t resident_ = 0;
  size_t prepared_ = 0;
  Grid* grid_ = nullptr;
  Share share_;
  Standstill::Witness witness_;
  Clock::time_point last_movement_;
};

/// Workers keep their stacks between launches. Slots need no lock, so a fork finds none held.
constinit std::array<std::atomic<Worker*>, 256> idle_workers{};

std::unique_ptr<Worker> borrow_worker() {
  for (std::atomic<Worker*>& slot : idle_workers) {
    if (slot.load() == nullptr) continue;
    if (Worker* worker = slot.exchange(nullptr)) return std::unique_ptr<Worker>(worker);
  }
  return std::make_unique<Worker>();
}

void return_worker(std::unique_ptr<Worker> worker) {
  for (std::atomic<Worker*>& slot : idle_workers) {
    worker.reset(slot.exchange(worker.release()));
    if (worker == nullptr) return;
  }
}

}  // namespace

void work_on(Grid& grid, Outcome& outcome) {
  catch_faults_on_this_thread();
  std::unique_ptr<Worker> worker = borrow_worker();
  worker->work_on(grid, outcome);
  return_worker(std::move(worker));
}

}  // namespace gantry::sim
