#include "task/arena.h"

#include <algorithm>

namespace gantry::task {
namespace {

constexpr uint32_t kLeastBacklog = 256;
constexpr uint32_t kBacklogPerThread = 8;

// A quick search visits only so many seats, so that the searcher soon rechecks what it waits for.
constexpr uint32_t kQuickSearchSeats = 8;

}  // namespace

void Inbox::put(Task& task) {
  const std::scoped_lock guard(lock_);
  by_priority_[task.has_priority ? task.body()->priority : 0].push_back(
      {.number = arrivals_++, .task = &task});
  size_.fetch_add(1);
}

Task* Inbox::take(uint64_t floor, Filter wanted) {
  const std::scoped_lock guard(lock_);
  for (auto level = by_priority_.begin(); level != by_priority_.end(); ++level) {
    std::deque<Arrival>& tasks = level->second;
    const auto found =
        std::find_if(std::ranges::lower_bound(tasks, floor, {}, &Arrival::number), tasks.end(),
                     [&](const Arrival& one) { return wanted(*one.task); });
    if (found == tasks.end()) continue;
    Task* task = found->task;
    tasks.erase(found);
    if (tasks.empty()) by_priority_.erase(level);
    size_.fetch_sub(1);
    return task;
  }
  return nullptr;
}

void Arena::add_seat(Seat& seat, uint32_t seats) {
  seat.arena = this;
  seat.index = size();
  seat.last_victim = seat.index;
  seats_.push_back(&seat);
  // Alone, a thread gains nothing by queueing.
  seat.backlog_limit = seats == 1 ? 0 : std::max(kLeastBacklog, kBacklogPerThread * seats);
}

Task* Arena::steal(Seat& thief, sync::Effort effort, Filter wanted) {
  const uint32_t visits =
      effort == sync::Effort::kThorough ? size() : std::min(size(), kQuickSearchSeats);
  for (uint32_t visit = 0; visit < visits; ++visit) {
    if (thief.last_victim != thief.index) {
      if (Task* task = seats_[thief.last_victim]->deque.steal(effort, wanted)) return task;
    }
    if (++thief.last_victim == size()) thief.last_victim = 0;
  }
  const uint32_t producer = first_producer_.load();
  if (visits == size() || producer == kNobody || producer == thief.index) return nullptr;
  Task* task = seats_[producer]->deque.steal(effort, wanted);
  if (task != nullptr) thief.last_victim = producer;
  return task;
}

}  // namespace gantry::task
