// Where ready tasks wait for the threads of one team.
#pragma once

#include <atomic>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <vector>

#include "base/function_ref.h"
#include "base/lock.h"
#include "base/wait.h"
#include "events/events.h"
#include "sync/deque.h"
#include "task/stealing_pace.h"
#include "task/task.h"

namespace gantry::task {

/// Says whether the asking thread may run a task.
using Filter = base::FunctionRef<bool(const Task&)>;

/// How much of the calling thread's stack tasks may take by running inside their creators.
inline constinit thread_local size_t nesting_bytes = size_t{64} << 10;

/// One thread's place in an arena.
struct Seat {
  Arena* arena = nullptr;
  uint32_t index = 0;
  uint32_t last_victim = 0;
  uint32_t backlog_limit = 0;  ///< How many tasks it queues before it runs new ones at once.
  uintptr_t nesting_start = 0;
  StealingPace pace;
  sync::Deque<Task> deque;

  /// Past nesting_bytes, new tasks are queued.
  void start_nesting_here() { nesting_start = stack_position(); }
  bool may_nest_here() const { return stack_position() + nesting_bytes > nesting_start; }

 private:
  static uintptr_t stack_position() {
    return reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
  }
};

/// Ready tasks that suit no deque: those with a priority, and those released from outside.
class Inbox {
 public:
  uint32_t size() const { return size_.load(); }
  /// How many tasks it has ever been given. Relaxed: a stale count only lengthens a search.
  uint64_t arrivals() const { return arrivals_.load(std::memory_order_relaxed); }

  void put(Task& task);

  /// The oldest of the most urgent tasks that pass `wanted`, leaving aside the first `floor`
  /// arrivals.
  Task* take(uint64_t floor, Filter wanted);

 private:
  struct Arrival {
    uint64_t number;
    Task* task;
  };

  std::atomic<uint64_t> arrivals_ = 0;
  std::atomic<uint32_t> size_ = 0;
  base::Lock lock_;
  std::map<int32_t, std::deque<Arrival>, std::greater<>> by_priority_;
};

/// A team, as the task scheduler sees it.
class Arena {
 public:
  uint32_t size() const { return static_cast<uint32_t>(seats_.size()); }

  /// Rung for everything that a thread of the team may be waiting for.
  base::Bell& bell() const { return bell_; }

  /// Queues a task that descends from the task which is running on `seat`.
  [[gnu::always_inline]] void push(Seat& seat, Task& task) {
    if (task.has_priority) [[unlikely]] {
      return post(task);
    }
    note_tasks(seat.index);
    seat.deque.push(&task);
    bell_.ring();
  }

  /// Queues any of the arena's tasks, from any thread.
  [[gnu::noinline]] void post(Task& task) {
    note_tasks(0);
    inbox.put(task);
    bell_.ring();
  }

  /// False until the region queues a task, which spares idle threads the search.
  bool has_had_tasks() const { return first_producer_.load() != kNobody; }

  /// Takes a task from another seat.
  Task* steal(Seat& thief, sync::Effort effort, Filter wanted);

  events::RegionRecord tool;
  std::atomic<bool> is_cancelled = false;

 protected:
  Arena() = default;
  ~Arena() = default;

  void add_seat(Seat& seat, uint32_t seats);

  /// Between regions.
  void forget_tasks() {
    if (has_had_tasks()) first_producer_.store(kNobody);
  }

 private:
  static constexpr uint32_t kNobody = UINT32_MAX;

  void note_tasks(uint32_t producer) {
    if (!has_had_tasks()) first_producer_.store(producer);
  }

  std::atomic<uint32_t> first_producer_ = kNobody;  ///< Of this region; often the only one.
  base::Bell& bell_ = base::Bell::immortal();
  std::vector<Seat*> seats_;

 public:
  alignas(base::kCacheLine) Inbox inbox;
  std::atomic<uint32_t> unfulfilled_events = 0;
};

/// What the calling thread is doing. Both are null until the thread first uses the runtime.
struct Running {
  Task* task;
  Seat* seat;
};
inline constinit thread_local Running running{};

/// Unique in the process. Compiled code is given it, and passes it back to no purpose.
inline constinit thread_local int32_t thread_number = 0;

/// A lock's tag tells a debugger who holds it. That is a thread, for one with this bit; a task, for
/// a nest lock; or the runtime, for the tag 1.
inline constexpr base::Lock::Tag kThreadTag = 1U << 30;
inline constexpr base::Lock::Tag kCriticalTag = 1U << 29;  ///< Added to a thread's tag.
inline constinit thread_local base::Lock::Tag thread_tag = kThreadTag;

}  // namespace gantry::task
