// The task, dependence and task-reduction records that Clang builds. It is freestanding.
#pragma once

#include <stddef.h>
#include <stdint.h>

namespace gantry::abi {

struct TaskBody;
using TaskRoutine = int32_t (*)(int32_t thread, TaskBody* body);

/// `kmp_task_t`. The task's private variables follow it.
struct TaskBody {
  void* shareds;
  TaskRoutine routine;
  int32_t part;  ///< Where an untied task resumes.
  TaskRoutine destructors;
  int32_t priority;
};
static_assert(sizeof(TaskBody) == 40);

/// Copy-constructs the private variables of one task of a taskloop.
using TaskDuplicator = void (*)(TaskBody* copy, TaskBody* pattern, int32_t is_last);

/// For an empty loop Clang may pass a small negative 32-bit count as a huge one, and leave it to
/// each task to find that there is nothing to do. Such a loop gets few tasks, whatever its
/// grainsize.
constexpr bool taskloop_may_be_empty(uint64_t iterations) {
  constexpr uint64_t kWrap = uint64_t{1} << 32;
  return kWrap - iterations < kWrap / 256;
}

enum TaskFlag : uint8_t {
  kTiedTask = 0x1,
  kFinalTask = 0x2,
  kTaskHasDestructors = 0x8,
  kProxyTask = 0x10,  ///< Completed from outside, by a call of its own.
  kTaskHasPriority = 0x20,
};

/// `kmp_depend_info_t`.
struct Dependence {
  enum Kind : uint8_t {
    kIn = 0x1,
    kInOut = 0x3,  ///< `out` too.
    kMutexInOutSet = 0x4,
    kInOutSet = 0x8,
    kAllMemory = 0x80,
  };

  uintptr_t address;
  size_t length;
  uint8_t kind;
};
static_assert(sizeof(Dependence) == 24);

/// `kmp_taskred_input_t`.
struct TaskReduction {
  void* shared;    ///< Receives the result.
  void* original;  ///< `omp_orig`.
  size_t size;
  void (*initialize)(void* copy, void* original);
  void (*destroy)(void* copy);
  void (*combine)(void* into, void* copy);
  uint32_t flags;

  /// Whether the three functions read the variable's length from a thread-local variable, which
  /// only the code of a task that uses the variable sets.
  bool needs_task() const { return (flags & 1) != 0; }
};

/// `kmp_task_red_input_t`, whose initializer takes no original.
struct OldTaskReduction {
  void* shared;
  size_t size;
  void (*initialize)(void* copy, void* ignored);
  void (*destroy)(void* copy);
  void (*combine)(void* into, void* copy);
  uint32_t flags;
};

}  // namespace gantry::abi
