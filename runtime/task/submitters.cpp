#include "task/submitters.h"

#include <atomic>
#include <deque>
#include <memory>

#include "backends/on_demand_threads.h"
#include "base/lock.h"
#include "events/listener.h"
#include "task/completion.h"

namespace gantry::task::submitters {
namespace {

constexpr int kMostThreads = 64;

constinit base::Lock lock;

class Submitters final : backend::OnDemandThreads::Job {
 public:
  bool add(std::unique_ptr<Released> targets) {
    const std::scoped_lock guard(lock);
    line_.push_back(std::move(targets));
    ++waiting_;
    // A region that falls back to the host keeps its thread, and may wait for the next.
    threads_.grow_to(std::min(waiting_ + busy_, kMostThreads));
    threads_.wake();
    if (threads_.count() > 0) return true;
    line_.pop_back();
    --waiting_;
    return false;
  }

 private:
  bool has_work() override { return waiting_.load() > 0; }

  void work() override {
    std::unique_lock guard(lock);
    if (line_.empty()) return;
    const std::unique_ptr<Released> targets = std::move(line_.front());
    line_.pop_front();
    ++busy_;
    --waiting_;
    guard.unlock();
    submit(*targets);
    --busy_;
  }

  backend::OnDemandThreads threads_{*this, host};
  std::deque<std::unique_ptr<Released>> line_;
  std::atomic<int> waiting_ = 0;
  std::atomic<int> busy_ = 0;
};

constinit Submitters* only = nullptr;  // Under the lock.

}  // namespace

bool hand_over(const Released& targets) {
  if (host == nullptr || events::are_synchronous) return false;
  auto copy = std::make_unique<Released>();
  copy->add(targets);
  std::unique_lock guard(lock);
  Submitters& submitters = *(only != nullptr ? only : only = new Submitters);
  guard.unlock();
  return submitters.add(std::move(copy));
}

void lock_for_fork() { lock.lock(); }

void resume_after_fork(bool in_child) {
  if (in_child) only = nullptr;
  lock.unlock();
}

}  // namespace gantry::task::submitters
