#include "backends/gpu/completer.h"

#include <sys/prctl.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "backends/gpu/poll_pace.h"
#include "backends/gpu/stream_device.h"
#include "base/diagnostics.h"
#include "base/small_vector.h"

namespace gantry::gpu {
namespace {

constexpr int kMostThreads = 8;

// So that a program which defers work all the time need not wake a thread each time.
constexpr base::Nanoseconds kLingering = 5 * base::kMillisecond;

// A kernel may be waiting for the very thread that forks or exits.
constexpr base::Nanoseconds kPatience = base::kSecond;

/// The batches that the calling thread is in the middle of advancing.
constinit thread_local int own_work = 0;

}  // namespace

Completer::Completer(StreamDevice& device) : device_(device), threads_(*this, &device.host()) {}

void Completer::watch(StreamQueue& queue, backend::SyncPoint wait) {
  go_on_if_exiting_thread();
  ++batches_;
  ++arrivals_;
  const std::scoped_lock guard(lock_);
  if (!std::exchange(is_enrolled_, true)) enrol();
  watches_.push_back({.queue = &queue, .wait = wait});
  see_to_a_watcher();
}

void Completer::see_to_a_watcher() {
  if (watches_.empty() || is_stopped_ || active_threads_ > busy_threads_) return;
  needs_watcher_ = true;
  threads_.wake();
  const int error = threads_.grow_to(std::min(busy_threads_ + 1, kMostThreads));
  if (error != 0 && threads_.count() == 0) {
    base::fail(
        "cannot start a thread to complete the nowait regions of device %d: %s; raise the limit "
        "that `ulimit -u` shows",
        device_.number(), std::strerror(error));
  }
}

// The usual slack is longer than a short nap.
void Completer::prepare_thread() { prctl(PR_SET_TIMERSLACK, base::kMicrosecond); }

void Completer::work() {
  std::unique_lock guard(lock_);
  if (!needs_watcher_.exchange(false)) return;
  ++active_threads_;
  guard.unlock();
  watch_until_idle();
  guard.lock();
  --active_threads_;
  see_to_a_watcher();
}

void Completer::watch_until_idle() {
  PollPace pace;
  uint32_t arrivals = 0;
  for (base::Nanoseconds last_needed = base::now();;) {
    if (advance_one(Caller::kOwnThread)) {
      pace.reset();
      continue;
    }
    if (std::exchange(arrivals, arrivals_.load()) != arrivals) pace.shorten_naps();
    if (batches_ > 0 && !is_stopped_) last_needed = base::now();
    if (base::now() - last_needed >= kLingering) return;
    pace.pause();
  }
}

bool Completer::poll() {
  if (batches_.load() == 0) return false;
  if (device_.has_lost_driver()) {
    if (batches_.exchange(0) == 0) return false;
    base::warn(
        "deferred target regions were running on device %d during fork and cannot complete in the "
        "child; wait for them before forking",
        device_.number());
    return false;
  }
  go_on_if_exiting_thread();
  return advance_one(Caller::kGuest);
}

bool Completer::advance_one(Caller caller) {
  if (batches_.load() == 0) return false;
  ++at_work_;  // Before the look at `is_stopped_`; stop_for_exit() does the reverse.
  const std::optional<Watch> due = is_stopped_ ? std::nullopt : take_due(caller);
  if (due) {
    ++own_work;
    const std::optional<backend::SyncPoint> wait = due->queue->advance_deferred();
    --own_work;
    const std::scoped_lock guard(lock_);
    if (caller == Caller::kOwnThread) --busy_threads_;
    if (wait) {
      watches_.push_back({.queue = due->queue, .wait = *wait});
      see_to_a_watcher();
    } else {
      --batches_;
    }
  }
  --at_work_;
  work_ended_.ring();
  return due.has_value();
}

// One thread at a time looks, since more would only get in each other's way in the driver.
std::optional<Completer::Watch> Completer::take_due(Caller caller) {
  if (is_polling_.load() || is_polling_.exchange(true)) return std::nullopt;
  const auto is_due = [](const Watch& watch) {
    return watch.wait.is_reached() || StreamTimeline::of(watch.wait)->has_failed();
  };
  std::unique_lock guard(lock_);
  auto found = std::ranges::find_if(watches_, is_due);
  if (found == watches_.end()) {
    poll_streams(guard);
    found = std::ranges::find_if(watches_, is_due);
  }
  is_polling_ = false;
  if (found == watches_.end()) return std::nullopt;
  const Watch due = *found;
  watches_.erase(found);
  if (caller == Caller::kOwnThread) ++busy_threads_;
  see_to_a_watcher();
  return due;
}

void Completer::poll_streams(std::unique_lock<base::Lock>& guard) {
  base::SmallVector<StreamTimeline*, 32> streams;
  for (const Watch& watch : watches_) {
    StreamTimeline* timeline = StreamTimeline::of(watch.wait);
    if (std::ranges::find(streams, timeline) == streams.end()) streams.push_back(timeline);
  }
  guard.unlock();
  for (StreamTimeline* timeline : streams) timeline->poll();
  guard.lock();
}

void Completer::pause_for_fork() {
  base::wait_until(work_ended_, [&] { return batches_ <= own_work; }, base::now() + kPatience);
}

void Completer::stop_for_exit() {
  exiting_thread_ = pthread_self();
  is_stopped_ = true;
  base::wait_until(work_ended_, [&] { return at_work_ <= own_work; }, base::now() + kPatience);
}

void Completer::go_on_if_exiting_thread() {
  if (!is_stopped_.load() || pthread_equal(exiting_thread_, pthread_self()) == 0) return;
  const std::scoped_lock guard(lock_);
  is_stopped_ = false;
  see_to_a_watcher();
}

}  // namespace gantry::gpu
