// What the runtime tells a tool about the host. Each event is a small value, and happens in the
// raising thread's current task; see listener.h for raising one.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "abi/location.h"
#include "abi/loops.h"
#include "abi/tasks.h"

namespace gantry::events {

/// A word that belongs to the tool, laid out like ompt_data_t.
struct ToolData {
  uint64_t value = 0;
};

/// Where the program entered the runtime.
struct Caller {
  const void* code = nullptr;
  void* frame = nullptr;
};

/// Consecutive iterations of a loop.
struct Iterations {
  uint64_t first = 0;
  uint64_t count = 0;
};

/// What every task carries for a tool.
struct TaskRecord {
  ToolData data;
  const abi::Location* where = nullptr;
  Iterations of_taskloop;
};

/// What every parallel region and league carries for a tool. The listener fills it in.
struct RegionRecord {
  ToolData data;
  const void* encountering = nullptr;  ///< The listener's own record of that task.
  const void* code = nullptr;
  const abi::Location* where = nullptr;
};

/// Who calls the code of a task or a region.
enum class Invoker : uint8_t { kRuntime, kProgram };

/// The code of a task, and the runtime's frame that calls it or that the program has just left.
struct Call {
  const void* function = nullptr;
  void* frame = nullptr;
  Invoker invoker = Invoker::kRuntime;
};

// Events that begin and end.

struct Thread {
  enum class Kind : uint8_t { kInitial, kWorker, kOfBackend } kind;
};

struct Parallel {
  enum class Kind : uint8_t { kTeam, kLeague } kind;
  Invoker invoker = Invoker::kRuntime;
  uint32_t requested = 0;
  RegionRecord* region;
  const abi::Location* where = nullptr;
  Caller caller;
};

/// Its end says nothing but its kind.
struct ImplicitTask {
  enum class Kind : uint8_t { kImplicit, kInitial } kind;
  uint32_t index = 0;
  uint32_t count = 1;
  RegionRecord* region = nullptr;  ///< Null for an initial task that is in no league.
  TaskRecord* task = nullptr;
  Call call;
};

/// Lasts while a task waits. For a taskgroup, that is only at its end.
struct Wait {
  enum class Kind : uint8_t {
    kExplicitBarrier,
    kWorkBarrier,
    kRegionBarrier,
    kTeamsBarrier,
    kRuntimeBarrier,
    kTaskwait,
    kTaskgroup,
  } kind;
  const abi::Location* where = nullptr;
  Caller caller;
};

/// A task waits for the earlier children that these dependences name.
struct DependenceWait {
  TaskRecord* stand_in;  ///< Tools know the wait as an empty task.
  std::span<const abi::Dependence> dependences;
  Caller caller;
};

struct Yield {
  Caller caller;
};

/// Lasts while the program's code combines the results of different threads.
struct Reduction {
  const abi::Location* where = nullptr;
  Caller caller;
};

/// A task is in one loop at a time. The end has no kind or count, and may be missing or repeated
/// after a cancellation.
struct Loop {
  enum class Kind : uint8_t { kStatic, kDynamic, kGuided, kOther, kSections, kDistribute };
  Kind kind = Kind::kOther;
  uint64_t count = 0;
  const abi::Location* where;
  Caller caller;
};

struct Work {
  enum class Kind : uint8_t { kSingleExecutor, kSingleOther, kMasked, kTaskloop } kind;
  uint64_t count = 1;
  const abi::Location* where;
  Caller caller;
};

/// Lasts from asking for a mutex to the answer.
struct MutexWait {
  enum class Kind : uint8_t { kLock, kTestLock, kNestLock, kTestNestLock, kCritical, kOrdered };
  Kind kind;
  uint32_t hint = 0;
  const void* mutex;
  uint32_t depth = 1;  ///< At the end: how often the task now holds it; 0 if a test failed.
  const abi::Location* where = nullptr;
  Caller caller;
};

// Events of an instant.

struct MutexChange {
  enum class Step : uint8_t { kMade, kDestroyed, kReleased, kStillHeld } step;
  MutexWait::Kind kind;
  uint32_t hint = 0;
  const void* mutex;
  const abi::Location* where = nullptr;
  Caller caller;
};

/// A thread takes a part of the loop that it is in.
struct Dispatch {
  Iterations iterations;
  Caller caller;
};

/// An iteration of a doacross loop has awaited another, or is about to let others go on.
struct Doacross {
  enum class Kind : uint8_t { kSink, kSource } kind;
  std::span<const int64_t> iteration;
  const abi::Location* where;
};

struct TaskgroupOpened {
  const abi::Location* where;
  Caller caller;
};

struct TaskTraits {
  bool is_target : 1 = false;
  bool is_undeferred : 1 = false;
  bool is_untied : 1 = false;
  bool is_final : 1 = false;
};

struct TaskCreated {
  TaskRecord* task;
  TaskTraits traits;
  std::span<const abi::Dependence> dependences;
  Caller caller;
};

/// `sink` has to wait for `source`, which is not complete.
struct TaskEdge {
  TaskRecord* source;
  TaskRecord* sink;
};

/// The thread suspends its current task for an explicit one.
struct TaskEntered {
  TaskRecord* task;
  TaskTraits traits;
  std::span<std::byte> variables;
  Call call;
  bool is_resumed = false;
};

/// The thread goes back to the task that it suspended.
struct TaskLeft {
  enum class Outcome : uint8_t { kComplete, kCancelled, kAwaitsEvent, kAwaitsDevice } outcome;
};

struct TaskFulfilled {
  enum class When : uint8_t { kBeforeCodeEnded, kAfter } when;
  TaskRecord* task;
};

struct Cancel {
  enum class Step : uint8_t { kActivated, kDetected, kTaskDiscarded } step;
  abi::CancelKind kind;
  const abi::Location* where = nullptr;
  Caller caller;
};

struct Flush {
  const abi::Location* where;
  Caller caller;
};

/// An error directive.
struct Error {
  bool is_fatal;
  const char* message;
  const abi::Location* where;
  Caller caller;
};

}  // namespace gantry::events
