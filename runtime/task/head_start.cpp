#include "task/head_start.h"

#include <algorithm>
#include <array>

#include "task/arena.h"
#include "task/dependence_graph.h"
#include "task/scheduler.h"

namespace gantry::task {
namespace {

/// A cache: a routine that drops out only costs one more round trip.
using Bucket = std::array<std::atomic<abi::TaskRoutine>, 8>;
constinit std::array<Bucket, 128> vouched{};

Bucket& bucket_of(abi::TaskRoutine routine) {
  constexpr size_t kFunctionAlignment = 16;
  return vouched[reinterpret_cast<uintptr_t>(routine) / kFunctionAlignment % vouched.size()];
}

/// Null unless the task has taken a head start.
HeadStart* taken_by(Task& task) { return task.has_head_start ? task.node->head_start() : nullptr; }

/// Ends the calling thread's help_until().
class Waker final : public backend::Continuation {
 public:
  bool has_woken() const { return has_woken_.load(); }

  void resume(base::Status /*status*/) override {
    base::Bell& bell = bell_;  // The waker is gone as soon as its thread wakes.
    has_woken_ = true;
    bell.ring();
  }

 private:
  base::Bell& bell_ = running.seat->arena->bell();
  std::atomic<bool> has_woken_ = false;
};

}  // namespace

bool is_vouched_for(Task& task) {
  const abi::TaskRoutine routine = task.body()->routine;
  return std::ranges::any_of(bucket_of(routine), [&](const auto& slot) { return slot == routine; });
}

void vouch_for_routine(Task& task) {
  if (is_vouched_for(task)) return;
  has_vouched = true;
  abi::TaskRoutine displaced = task.body()->routine;
  for (auto& slot : bucket_of(displaced)) displaced = slot.exchange(displaced);
}

void forget_routines() {
  if (!has_vouched) return;
  for (Bucket& bucket : vouched) std::ranges::fill(bucket, nullptr);
}

std::span<const Handover> handovers_for(Task& task) {
  HeadStart* start = taken_by(task);
  if (start == nullptr) return {};
  return {start->received(), task.node->edge_count};
}

void leave_handover(Task& task, const Handover& handover) {
  if (task.node == nullptr || task.node->head_start() == nullptr) return;
  task.node->head_start()->own = handover;
  task.has_handover = true;
}

bool resume_after_predecessors(Task& task, backend::Continuation& next) {
  HeadStart* start = taken_by(task);
  uintptr_t nobody = 0;
  return start != nullptr &&
         start->waiter.compare_exchange_strong(nobody, reinterpret_cast<uintptr_t>(&next));
}

void wait_for_predecessors() {
  Waker waker;
  if (!resume_after_predecessors(*running.task, waker)) return;
  help_until(base::Wait::kDependences, [&] { return waker.has_woken(); });
}

void catch_up(Task& task) {
  const uintptr_t waiter = task.node->head_start()->waiter.exchange(HeadStart::kCaughtUp);
  if (waiter != 0) reinterpret_cast<backend::Continuation*>(waiter)->resume({});
}

}  // namespace gantry::task
