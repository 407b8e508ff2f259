#include "team/crew.h"

#include <pthread.h>

#include <atomic>
#include <cstring>
#include <utility>

#include "base/diagnostics.h"
#include "base/invariant.h"
#include "base/os.h"
#include "base/topology.h"
#include "base/wait.h"
#include "team/parallel.h"
#include "team/thread.h"

namespace gantry::team {
namespace {

void stop_using(Team& team) {
  GANTRY_ASSERT(team.users.load() > 0, "a team has more leavers than it had users");
  if (team.users.fetch_sub(1) == 1) delete &team;
}

}  // namespace

/// A thread that serves in one team after another.
class Worker {
 public:
  /// Null, after a warning, if the system refuses another thread.
  static Worker* start() {
    auto* worker = new Worker;
    const int error = base::start_thread(worker->thread_, &Worker::live, worker);
    if (error == 0) {
      base::move_off_this_processor(worker->thread_);
      return worker;
    }
    delete worker;
    static constinit std::atomic<bool> warned = false;
    if (!warned.exchange(true)) {
      base::warn(
          "cannot start another thread (%s), so teams will be smaller than asked; lower "
          "OMP_NUM_THREADS or OMP_STACKSIZE, or raise the limits that ulimit shows",
          std::strerror(error));
    }
    return nullptr;
  }

  /// The worker may still be leaving its last team.
  void assign(Member& member) {
    GANTRY_ASSERT(!is_stopped_.load(), "a stopped worker is given a team");
    assignment_.store(&member);
    bell_.ring();
  }

  void stop() {
    is_stopped_.store(true);
    bell_.ring();
    pthread_join(thread_, nullptr);
  }

  Worker* next_idle = nullptr;

 private:
  static void* live(void* worker) {
    Thread::create(events::Thread::Kind::kWorker).announce();
    while (Member* member = static_cast<Worker*>(worker)->await_assignment()) {
      Team& team = member->team();
      do {
        serve(*member);
      } while (team.body().function != nullptr);
      events::is_muted = false;
      // The pool may give this worker to anyone, and its own workers would be of use to nobody.
      Thread::self().dismiss_idle_crews();
      stop_using(team);
    }
    Thread::destroy();
    return nullptr;
  }

  Member* await_assignment() {
    base::wait_until(bell_, [&] { return assignment_.load() != nullptr || is_stopped_.load(); });
    return assignment_.exchange(nullptr);
  }

  base::Bell bell_;
  std::atomic<Member*> assignment_ = nullptr;
  std::atomic<bool> is_stopped_ = false;
  pthread_t thread_{};
};

namespace pool {
namespace {

constinit base::Lock pool_lock;
constinit Worker* idle = nullptr;

Worker* take_idle() {
  const std::scoped_lock guard(pool_lock);
  return idle == nullptr ? nullptr : std::exchange(idle, idle->next_idle);
}

Worker* take() {
  Worker* worker = take_idle();
  return worker != nullptr ? worker : Worker::start();
}

void put(Worker& worker) {
  const std::scoped_lock guard(pool_lock);
  worker.next_idle = std::exchange(idle, &worker);
}

}  // namespace

void stop_idle_workers() {
  while (Worker* worker = take_idle()) {
    worker->stop();
    delete worker;
  }
}

base::Lock& lock() { return pool_lock; }

void forget_workers() { idle = nullptr; }

}  // namespace pool

Crew::~Crew() {
  disband();
  for (Worker* worker : workers_) pool::put(*worker);
}

void Crew::disband() {
  if (team_ == nullptr) return;
  team_->set_body({});
  team_->fork();
  stop_using(*std::exchange(team_, nullptr));
}

Team* Crew::rebuild(uint32_t size) {
  while (workers_.size() + 1 < size) {
    Worker* worker = pool::take();
    if (worker == nullptr) break;
    workers_.push_back(worker);
  }
  size = std::min(size, static_cast<uint32_t>(workers_.size()) + 1);
  if (size == 1) return nullptr;
  if (team_ != nullptr && team_->size() == size) return team_;
  disband();
  team_ = new Team(size);
  team_->users = size;
  team_is_new_ = true;
  return team_;
}

void Crew::call_up_workers() {
  GANTRY_ASSERT(team_->size() <= workers_.size() + 1, "a team is larger than its crew");
  team_is_new_ = false;
  for (uint32_t i = 1; i < team_->size(); ++i) workers_[i - 1]->assign(team_->member(i));
}

}  // namespace gantry::team
