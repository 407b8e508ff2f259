// Worker threads: the pool of idle ones, and the crews that stay with a leader between regions.
#pragma once

#include <cstdint>
#include <vector>

#include "base/lock.h"
#include "events/listener.h"
#include "team/team.h"

namespace gantry::team {

class Worker;

/// A team and its workers. Worker `i` is always thread `i + 1`, whatever the team's size, so
/// threadprivate data stays with its thread number.
class Crew {
 public:
  Crew() = default;
  Crew(const Crew&) = delete;
  Crew& operator=(const Crew&) = delete;
  ~Crew();

  /// A team of `size`, or fewer if threads cannot be started. Null if there is not one worker.
  Team* muster(uint32_t size) {
    return team_ != nullptr && team_->size() == size ? team_ : rebuild(size);
  }

  /// Sets the workers going on the team's region.
  void start() {
    if (events::are_synchronous) team_->is_muted = events::is_muted;
    if (team_is_new_) [[unlikely]] {
      return call_up_workers();
    }
    team_->fork();
  }

  /// Ends the team, whose region is over. The workers stay with the crew.
  void disband();

 private:
  Team* rebuild(uint32_t size);
  void call_up_workers();

  Team* team_ = nullptr;
  bool team_is_new_ = false;
  std::vector<Worker*> workers_;
};

namespace pool {

/// Ends the idle workers and waits for them.
void stop_idle_workers();

/// Held across fork.
base::Lock& lock();

/// In the child of a fork, with the lock held.
void forget_workers();

}  // namespace pool
}  // namespace gantry::team
