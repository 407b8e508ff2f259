// What GCC passes to the GOMP_* entry points.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "abi/loops.h"
#include "abi/tasks.h"

namespace gantry::abi::gcc {

/// A `bool` parameter. GCC sets only the low byte of its register, and Clang would read all 32
/// bits.
struct Bool {
  uint32_t bits;

  // NOLINTNEXTLINE(google-explicit-constructor)
  operator bool() const { return static_cast<uint8_t>(bits) != 0; }
};

/// The code of a region or task. Its one parameter is a struct of all its variables.
using Function = void (*)(void* data);

/// Makes a task's struct from its creator's, where a copy of the bytes would not do.
using Copier = void (*)(void* to, void* from);

/// The bits of a parallel construct's flags that hold an omp_proc_bind_t.
inline constexpr uint32_t kBindingBits = 0x7;

/// GCC gives each construct a bit.
CancelKind decode_cancel_kind(int bit);

enum TaskFlag : uint16_t {
  kUntied = 1 << 0,
  kFinal = 1 << 1,
  kHasDependences = 1 << 3,
  kHasPriority = 1 << 4,
  kAscends = 1 << 8,  ///< This one and the next four are a taskloop's.
  kHasGrainsize = 1 << 9,
  kIsDeferred = 1 << 10,
  kNoGroup = 1 << 11,
  kHasReductions = 1 << 12,
  kDetached = 1 << 13,
  kStrict = 1 << 14,
};

/// GCC's task as a Clang task. `shareds` is the struct of its variables.
struct Task : TaskBody {
  Function function;

  /// The `routine` of every such task.
  static int32_t run(int32_t /*thread*/, TaskBody* body) {
    static_cast<Task*>(body)->function(body->shareds);
    return 0;
  }
};

/// The program's own code for a task of either compiler.
inline const void* code_of(const TaskBody& body) {
  if (body.routine != Task::run) return reinterpret_cast<const void*>(body.routine);
  return reinterpret_cast<const void*>(static_cast<const Task&>(body).function);
}

/// The variables of one task.
struct TaskData {
  void* source;
  Copier copier;  ///< May be null.
  size_t size;
  size_t alignment;
};

/// `omp_depend_t`.
struct DependObject {
  uintptr_t address;
  uintptr_t kind;
};

/// The task reductions of one construct. The runtime supplies a zeroed struct for each thread, and
/// the compiled code initialises and combines the copies in those.
struct Reductions {
  struct Variable {
    uintptr_t original;
    size_t offset;  ///< Of its copy, in a thread's struct.
    uintptr_t unused;
  };

  size_t count;
  size_t bytes_per_thread;
  union {
    size_t alignment;   ///< From the compiled code.
    std::byte* copies;  ///< From the runtime.
  };
  uintptr_t unused[3];
  size_t threads;  ///< The runtime's own word.

  std::span<const Variable> variables() const {
    return {reinterpret_cast<const Variable*>(this + 1), count};
  }
};
static_assert(sizeof(Reductions) == 7 * sizeof(uintptr_t));

/// How the variables of a taskloop's task begin.
struct TaskloopHeader {
  uint64_t first;
  uint64_t end;            ///< Exclusive.
  Reductions* reductions;  ///< Only with kHasReductions.
};

/// Device numbers that stand for no device.
inline constexpr int kNoDeviceClause = -1;
inline constexpr int kHost = -2;  ///< `if(false)`, or omp_initial_device.
inline constexpr int kInvalidDevice = -4;
inline constexpr int kDefaultDevice = -5;

inline constexpr uint32_t kTargetNowait = 0x1;

/// An item's entry in the `kinds` of a target construct.
struct MapKind {
  uint8_t kind;
  uint8_t log_alignment;

  bool is_firstprivate() const { return kind == 0x0c; }
  bool is_attachment() const { return kind == 0x50; }
  size_t alignment() const { return size_t{1} << log_alignment; }
};

/// The thread_limit clause among a target construct's launch arguments; 0 if it has none.
int thread_limit_in(const intptr_t* arguments);

}  // namespace gantry::abi::gcc
