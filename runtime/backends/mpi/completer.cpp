#include "backends/mpi/completer.h"

#include <cstring>
#include <utility>

#include "backends/mpi/queue.h"
#include "base/diagnostics.h"

namespace gantry::mpi {
namespace {

// Each takes a thread on the serving rank.
constexpr int kMostInFlight = 8;

// A batch that is submitted during a nap may be a short one.
constexpr gpu::PollPace::Naps kNaps{.longest = base::kMillisecond};

}  // namespace

void Completer::submit(Queue& queue) {
  {
    const std::scoped_lock guard(lock_);
    ++batches_;
    Backlog& backlog = queue.backlog();
    if (backlog.in_flight < kMostInFlight) {
      send(queue);
    } else {
      queue.is_held_back = true;
      backlog.held_back.push_back(&queue);
    }
  }
  thread_.wake();
  if (const int error = thread_.grow_to(1); error != 0) {
    base::fail("cannot start a thread for deferred regions: %s", std::strerror(error));
  }
}

void Completer::send(Queue& queue) {
  queue.is_held_back = false;
  ++queue.backlog().in_flight;
  queue.send_deferred();
}

// It stays in the list, where it is passed over or stands for a later batch of the same queue.
void Completer::hurry(Queue& queue) {
  if (!queue.is_held_back.load()) return;
  const std::scoped_lock guard(lock_);
  if (queue.is_held_back.load()) send(queue);
}

void Completer::make_room(Backlog& backlog) {
  const std::scoped_lock guard(lock_);
  --backlog.in_flight;
  while (backlog.in_flight < kMostInFlight && !backlog.held_back.empty()) {
    Queue& next = *backlog.held_back.front();
    backlog.held_back.pop_front();
    if (next.is_held_back.load()) send(next);
  }
}

bool Completer::poll() {
  if (!has_work()) return false;
  const bool has_reply = link_.poll();
  auto* queue = static_cast<Queue*>(link_.take_finished());
  if (queue == nullptr) return has_reply;
  make_room(queue->backlog());
  queue->resume();
  --batches_;
  return true;
}

void Completer::work() {
  int seen = 0;
  for (Pace pace(kNaps); has_work();) {
    const int batches = batches_.load();
    const bool has_news = poll() || std::exchange(seen, batches) != batches;
    has_news ? pace.reset() : pace.pause(link_.traffic());
  }
}

}  // namespace gantry::mpi
