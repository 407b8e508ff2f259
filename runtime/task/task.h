// The runtime's record of one task, explicit or implicit.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

#include "abi/tasks.h"
#include "base/icvs.h"
#include "base/lock.h"
#include "base/os.h"
#include "events/events.h"
#include "task/turnstile.h"

namespace gantry::task {

class Arena;
class DependenceTable;
struct DependenceNode;
struct Exclusions;
struct Group;
struct TaskCopies;

/// Two counts of a task's children in one word, and a flag.
///
/// A child weighs kChild until it is complete, which is what taskwait waits for, and kSubtree
/// until its descendants are complete too, which is what barriers wait for and what keeps the
/// parent's memory alive. The parent's thread adds and subtracts in a plain word; other threads
/// subtract in an atomic one. Only the sum of the two means anything, until the parent's code ends
/// and moves the plain word into the atomic one along with kEnded.
using Weight = uint64_t;
inline constexpr Weight kEnded = 1;
inline constexpr Weight kChild = 2;
inline constexpr Weight kSubtree = Weight{1} << 32;

/// The compiler's abi::TaskBody follows an explicit task's record in the same block.
struct alignas(base::kCacheLine) Task {
  base::Icvs icvs;
  Task* parent = nullptr;  ///< Null for an implicit task.
  Group* group = nullptr;  ///< The innermost taskgroup, its own or an ancestor's.
  Weight children_here = 0;
  uint32_t depth = 0;  ///< Greater than its parent's.

  // Two bytes of bits, kept apart by plain flags. Adjacent ones would be read as one word just
  // after a part of it was written, which stalls the processor.
  bool is_final : 1 = false;
  bool is_untied : 1 = false;  ///< Only tools care.
  bool has_destructors : 1 = false;
  bool has_priority : 1 = false;
  bool is_target : 1 = false;                ///< Its code only hands a construct to a device.
  bool was_made_as_target : 1 = false;       ///< Also if it is undeferred, or a tool listens.
  bool code_destroys_privates : 1 = false;   ///< As GCC's does; so a cancellation cannot skip it.
  bool has_thread_limit_clause : 1 = false;  ///< It is the task around such a target construct.
  bool wants_next_part = false;              ///< An untied task reached a scheduling point.
  bool counts_as_child : 1 = true;   ///< False once it stands in for an ancestor that ended.
  bool counts_in_group : 1 = false;  ///< `group` is its parent's own.
  bool code_has_ended : 1 = false;
  bool has_holds : 1 = false;      ///< It may complete after its code ends.
  bool is_on_device : 1 = false;   ///< A device holds it, and may still read its variables.
  bool has_handover : 1 = false;   ///< See head_start.h.
  bool is_undeferred : 1 = false;  ///< Only tools care about this and the next.
  bool is_detachable : 1 = false;
  bool has_head_start = false;  ///< Other threads read it while the task's code runs.

  const void* creator = nullptr;  ///< Identifies the thread on which `parent` runs.
  Arena* arena = nullptr;         ///< Where `parent` runs.
  DependenceNode* node = nullptr;
  DependenceTable* dependences = nullptr;  ///< Among its children.
  Exclusions* exclusions = nullptr;        ///< Its mutexinoutset dependences.
  int64_t floor = 0;  ///< Whatever its thread's deque holds from here on descends from it.
  size_t bytes = 0;
  uint32_t allowance = 0;  ///< Children that it may leave waiting before it next counts them.
  base::Lock::Tag lock_tag = 0;

  // Other threads write this cache line.
  std::atomic<Weight> children_elsewhere = 0;
  std::atomic<uint32_t> holds = 1;  ///< Its code, an event, a device.
  Turnstile event_for_tool;
  uint64_t inbox_floor = 0;  ///< What the inbox got before this cannot descend from it.
  TaskCopies* copies_to_fold = nullptr;
  events::TaskRecord tool;

  abi::TaskBody* body() { return reinterpret_cast<abi::TaskBody*>(this + 1); }
  static Task& of(abi::TaskBody* body) { return reinterpret_cast<Task*>(body)[-1]; }

  // Only the task's own thread may ask these, while its code runs.
  uint32_t incomplete_children() const { return static_cast<uint32_t>(children()) / kChild; }
  bool has_live_descendants() const { return children() != 0; }

  bool descends_from(const Task& ancestor) const {
    const Task* task = parent;
    while (task->depth > ancestor.depth) task = task->parent;
    return task == &ancestor;
  }

 private:
  Weight children() const { return children_here + children_elsewhere.load(); }
};
static_assert(sizeof(Task) == 3 * base::kCacheLine);

}  // namespace gantry::task
