// The edges between sibling tasks. The parent's thread adds them; any thread completes a task.
#pragma once

#include <atomic>
#include <cstdint>

#include "base/small_vector.h"
#include "task/head_start.h"
#include "task/task.h"

namespace gantry::task {

/// A task's place in the graph. It outlives the task while the parent's table still names it.
struct DependenceNode {
  /// An edge lives in its successor's block, so a completing task is done with its own node after
  /// one atomic exchange.
  struct Edge {
    Edge* next;
    DependenceNode* successor;
  };

  static constexpr uintptr_t kForgotten = 1;  ///< By the table.
  static constexpr uintptr_t kComplete = 2;
  static constexpr uintptr_t kHandedOver = 4;
  static constexpr uintptr_t kFlags = kForgotten | kComplete | kHandedOver;

  /// The list of outgoing edges, and the flags. Whoever sets the later of the first two frees it.
  std::atomic<uintptr_t> state = 0;
  Task* task = nullptr;  ///< Null in a junction, or if the parent itself waits here.
  std::atomic<uint32_t> blockers = 0;
  uint32_t edge_count = 0;
  uint32_t mentions = 0;  ///< In the table; only the parent's thread counts them.
  bool is_junction = false;
  bool can_hand_over = false;  ///< It has a HeadStart.
  Turnstile edges_for_tool;

  bool is_complete() const { return (state.load() & kComplete) != 0; }
  Edge* edges() { return reinterpret_cast<Edge*>(this + 1); }
  HeadStart* head_start() {
    return can_hand_over ? reinterpret_cast<HeadStart*>(edges() + edge_count) : nullptr;
  }
};

using Predecessors = base::SmallVector<DependenceNode*, 16>;
using ReadyTasks = base::SmallVector<Task*, 16>;

/// What follows from a task's completion.
struct Released {
  ReadyTasks ready;
  base::SmallVector<Task*, 4> caught_up;  ///< They have a head start, and a hold to be dropped.

  void add(const Released& more) {
    for (Task* task : more.ready) ready.push_back(task);
    for (Task* task : more.caught_up) caught_up.push_back(task);
  }
};

/// A node with edges from those of `predecessors` that are incomplete. It stays blocked until
/// activate(), which gives the caller time to record it.
DependenceNode& make_node(Task* task, const Predecessors& predecessors);

/// A node that completes as soon as all of `predecessors` have, and stands for them from then on.
DependenceNode& make_junction(const Predecessors& predecessors);

/// Returns whether the caller is to start the task. If not, one of its predecessors reports it.
bool activate(DependenceNode& node);

/// Marks `task` complete.
void complete_in_graph(Task& task, Released& released);

/// Passes on the handover of a task that cannot complete meanwhile, and adds the tasks that this
/// gives a head start to `ready`.
void hand_over_in_graph(Task& task, ReadyTasks& ready);

/// Called when the table drops its last mention of `node`.
void forget(DependenceNode& node);

/// Frees a node that the parent waited on.
void free_node(DependenceNode& node);

}  // namespace gantry::task
