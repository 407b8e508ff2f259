#include "backends/hosted/runners.h"

#include <algorithm>
#include <utility>

#include "base/diagnostics.h"
#include "base/os.h"
#include "base/topology.h"

namespace gantry::hosted {
namespace {

// Deferred regions may wait for each other or for the host, so a small machine gets a few spare.
constexpr int kLeastThreadLimit = 8;

// A kernel may be waiting for the very thread that forks.
constexpr base::Nanoseconds kPatienceAtFork = base::kSecond;

/// The batches that the calling thread is in the middle of.
constinit thread_local int own_work = 0;

}  // namespace

void Runners::submit(Queue& queue) {
  {
    const std::scoped_lock guard(lock_);
    if (!std::exchange(is_enrolled_, true)) enrol();
    put_in_line(queue);
    add_threads_if_needed();
  }
  threads_.wake();
}

void Runners::put_in_line(Queue& queue) {
  queue.next_in_line = nullptr;
  (first_ == nullptr ? first_ : last_->next_in_line) = &queue;
  last_ = &queue;
  ++waiting_;
}

// A thread that is resuming a job counts as free, so a chain of regions stays on one thread.
void Runners::add_threads_if_needed() {
  const int limit = std::max(kLeastThreadLimit, base::processor_count());
  const int error = threads_.grow_to(std::min(waiting_ + in_batches_, limit));
  if (error != 0 && threads_.count() == 0) is_unattended_ = true;
}

bool Runners::run_one() {
  Queue* queue = nullptr;
  {
    const std::scoped_lock guard(lock_);
    if (!has_work()) return false;
    queue = std::exchange(first_, first_->next_in_line);
    --waiting_;
    ++in_batches_;
    ++at_work_;
  }
  ++own_work;
  base::Status status = queue->run_batch();
  --in_batches_;
  queue->continuation().resume(std::move(status));
  --own_work;
  --at_work_;
  work_ended_.ring();
  return true;
}

// After a fork, or when the system refuses a thread, waiting threads see to the work.
bool Runners::poll() {
  if (!is_unattended_.load()) return false;
  if (const int lost = lost_to_fork_.exchange(0); lost > 0) {
    base::warn(
        "%d deferred target regions were running during fork and cannot complete in the "
        "child; wait for them before forking",
        lost);
  }
  {
    const std::scoped_lock guard(lock_);
    add_threads_if_needed();
    is_unattended_ = threads_.count() == 0 && waiting_ > 0;
  }
  return is_unattended_ && run_one();
}

void Runners::pause_for_fork() {
  {
    const std::scoped_lock guard(lock_);
    ++forks_;
  }
  base::wait_until(
      work_ended_, [&] { return at_work_ <= own_work; }, base::now() + kPatienceAtFork);
}

void Runners::resume_after_fork(bool in_child) {
  if (!in_child) {
    --forks_;
    if (waiting_ > 0) add_threads_if_needed();  // Those that were held back may have ended.
    return threads_.wake();
  }
  // Such work would write to the stacks of vanished threads, which new threads will get.
  Queue* queue = std::exchange(first_, nullptr);
  waiting_ = 0;
  while (queue != nullptr) {
    Queue& next = *std::exchange(queue, queue->next_in_line);
    if (!next.continuation().is_orphaned()) put_in_line(next);
  }
  lost_to_fork_ = at_work_.exchange(own_work) - own_work;
  in_batches_ = own_work;
  forks_ = 0;
  is_unattended_ = waiting_ > 0 || lost_to_fork_ > 0;
}

}  // namespace gantry::hosted
