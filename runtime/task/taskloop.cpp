#include "task/taskloop.h"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <optional>
#include <utility>
#include <vector>

#include "base/settings.h"
#include "base/topology.h"
#include "events/listener.h"
#include "sync/stealable_range.h"
#include "task/completion.h"
#include "task/group.h"
#include "task/scheduler.h"

namespace gantry::task {
namespace {

constexpr uint64_t kDefaultTasksPerThread = 8;

/// The compiler does not say whether the bounds are signed. A loop of 2^63 iterations would never
/// end, so a distance that large is taken as negative.
uint64_t count_iterations(uint64_t lower, uint64_t upper, int64_t stride) {
  const uint64_t distance = stride > 0 ? upper - lower : lower - upper;
  const uint64_t step = stride > 0 ? stride : -static_cast<uint64_t>(stride);
  return static_cast<int64_t>(distance) < 0 ? 0 : distance / step + 1;
}

events::Iterations share_of(const TaskloopShape& loop, const Division& division, uint64_t number) {
  const uint64_t begin = division.start_of(number);
  const uint64_t end =
      number + 1 == division.tasks ? loop.iterations.count : division.start_of(number + 1);
  return {.first = loop.iterations.first + begin * loop.step, .count = end - begin};
}

Division division_of(const TaskloopShape& loop) {
  return divide(loop.iterations.count, loop.granularity, running.seat->arena->size());
}

bool is_cut_short() { return base::settings().cancellation && is_cancelled(*running.task); }

/// Threads that share this one's processor would otherwise find the tasks all done.
void let_others_in() {
  if (std::cmp_greater(running.seat->arena->size(), base::processor_count())) sched_yield();
}

void set_bounds(Task& task, const Pattern& pattern, uint64_t step, events::Iterations share) {
  const auto in_copy = [&](const uint64_t* field) -> uint64_t& {
    return reinterpret_cast<uint64_t*>(&task)[field - reinterpret_cast<uint64_t*>(&pattern.task)];
  };
  in_copy(pattern.first) = share.first;
  const bool stops_short = pattern.limit_kind == Pattern::Limit::kIncluded;
  in_copy(pattern.limit) = share.first + (share.count - (stops_short ? 1 : 0)) * step;
}

Task& copy_of(const Pattern& pattern, uint64_t step, events::Iterations share, bool is_last) {
  Task& task = duplicate(pattern.task);
  set_bounds(task, pattern, step, share);
  if (pattern.duplicator != nullptr) {
    pattern.duplicator(task.body(), pattern.task.body(), is_last ? 1 : 0);
  }
  return task;
}

/// A loop whose tasks are shared out like the chunks of a dynamic loop. One maker is queued for
/// each thread; it draws numbers, and makes and runs those tasks. Handing a finished task to
/// another thread moves several cache lines, which takes longer than many tasks do.
class SharedLoop {
 public:
  static void start(const TaskloopShape& shape, const Pattern& pattern, const Division& division,
                    events::Caller caller) {
    const uint32_t makers = running.seat->arena->size();
    auto* loop = new SharedLoop(shape, pattern, division, makers);
    for (uint32_t i = 0; i < makers; ++i) {
      Task& task = create(abi::kTiedTask, sizeof(Maker), 0, Maker::run);
      task.code_destroys_privates = true;  // The pattern's.
      static_cast<Maker*>(task.body())->loop = loop;
      static_cast<Maker*>(task.body())->index = i;
      enqueue(task, caller);
    }
  }

 private:
  struct Maker : abi::TaskBody {
    SharedLoop* loop;
    uint32_t index;

    static int32_t run(int32_t /*thread*/, abi::TaskBody* body) {
      const Maker& self = *static_cast<Maker*>(body);
      self.loop->make_tasks(self.index);
      if (self.loop->makers_.fetch_sub(1) == 1) delete self.loop;
      return 0;
    }
  };

  SharedLoop(const TaskloopShape& shape, const Pattern& pattern, const Division& division,
             uint32_t makers)
      : shape_(shape), pattern_(pattern), division_(division), ranges_(makers), makers_(makers) {}
  ~SharedLoop() { discard(pattern_.task); }

  void make_tasks(uint32_t maker) {
    const sync::Shares shares{.numbers = static_cast<uint32_t>(division_.tasks),
                              .owners = static_cast<uint32_t>(ranges_.size())};
    const auto range_of = [&](uint32_t owner) -> sync::StealableRange& { return ranges_[owner]; };
    ranges_[maker].open(shares.of(maker));
    Task* task = nullptr;  // One record serves for as long as each task leaves nothing behind.
    while (!is_cut_short()) {
      std::optional<uint32_t> number = ranges_[maker].take();
      if (!number) number = shares.steal_for(maker, range_of);
      if (!number) break;
      if (task == nullptr) {
        task = &duplicate(pattern_.task);
      } else {
        renew(*task, pattern_.task);
      }
      set_bounds(*task, pattern_, shape_.step, share_of(shape_, division_, *number));
      if (!run_new_and_keep(*task)) task = nullptr;
    }
    if (task != nullptr) discard(*task);
  }

  struct alignas(base::kCacheLine) Range : sync::StealableRange {};

  TaskloopShape shape_;
  Pattern pattern_;
  Division division_;
  std::vector<Range> ranges_;
  alignas(base::kCacheLine) std::atomic<uint32_t> makers_;
};

/// A tool is to see each task made by the construct, and priorities to order them all. A duplicator
/// reads the original variables, which may change as soon as a task runs or the construct ends.
bool may_share(const TaskloopShape& loop, const Pattern& pattern, uint64_t tasks) {
  const uint64_t threads = running.seat->arena->size();
  return threads > 1 && tasks > 2 * threads && tasks <= sync::StealableRange::kLimit &&
         loop.is_deferred && !running.task->is_final && !pattern.task.has_priority &&
         pattern.duplicator == nullptr && !events::are_heard();
}

}  // namespace

Division divide(uint64_t iterations, Granularity granularity, uint32_t threads) {
  if (iterations == 0) return {};
  const uint64_t value = std::max<uint64_t>(granularity.value, 1);
  uint64_t tasks = kDefaultTasksPerThread * threads;
  if (granularity.kind == Granularity::Kind::kNumTasks) tasks = value;
  if (granularity.kind == Granularity::Kind::kGrainsize) {
    if (granularity.strict)
      return {.tasks = (iterations - 1) / value + 1, .size = value, .longer = 0};
    tasks = iterations / value;
  }
  tasks = std::clamp<uint64_t>(tasks, 1, iterations);
  return {.tasks = tasks, .size = iterations / tasks, .longer = iterations % tasks};
}

void start_tasks(const TaskloopShape& loop, TaskMaker make_task, events::Caller caller) {
  const events::Scope scope(events::Work{.kind = events::Work::Kind::kTaskloop,
                                         .count = loop.iterations.count,
                                         .where = loop.where,
                                         .caller = caller});
  const Division division = division_of(loop);
  for (uint64_t i = 0; i < division.tasks && !is_cut_short(); ++i) {
    const events::Iterations share = share_of(loop, division, i);
    Task& task = make_task(share, i + 1 == division.tasks);
    task.tool.of_taskloop = share;
    if (loop.is_deferred) {
      start(task, caller);
    } else {
      run_undeferred(task, caller);
    }
  }
  let_others_in();
}

void start_copies(const TaskloopShape& loop, const Pattern& pattern, events::Caller caller) {
  if (const Division division = division_of(loop); may_share(loop, pattern, division.tasks)) {
    SharedLoop::start(loop, pattern, division, caller);
    return let_others_in();
  }
  const auto make_task = [&](events::Iterations share, bool is_last) -> Task& {
    return copy_of(pattern, loop.step, share, is_last);
  };
  start_tasks(loop, make_task, caller);
  discard(pattern.task);
}

void start_taskloop(const Pattern& pattern, int64_t stride, Granularity granularity,
                    bool is_deferred, events::Caller caller) {
  const uint64_t count = count_iterations(*pattern.first, *pattern.limit, stride);
  start_copies({.iterations = {.first = *pattern.first, .count = count},
                .step = static_cast<uint64_t>(stride),
                .granularity = abi::taskloop_may_be_empty(count) ? Granularity{} : granularity,
                .is_deferred = is_deferred,
                .where = pattern.task.tool.where},
               pattern, caller);
}

}  // namespace gantry::task
