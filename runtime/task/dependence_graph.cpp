#include "task/dependence_graph.h"

#include <memory>

#include "base/slab.h"
#include "task/arena.h"
#include "task/completion.h"
#include "task/exclusion.h"

namespace gantry::task {
namespace {

using Edge = DependenceNode::Edge;

size_t bytes_for(uint32_t edges, bool can_hand_over) {
  const size_t plain = sizeof(DependenceNode) + edges * sizeof(Edge);
  return can_hand_over ? plain + sizeof(HeadStart) + edges * sizeof(Handover) : plain;
}

Edge* first_edge(uintptr_t state) {
  return reinterpret_cast<Edge*>(state & ~DependenceNode::kFlags);
}

/// Returns the predecessor's flags at the moment of adding. If it is complete, nothing is added.
uintptr_t add_edge(DependenceNode& predecessor, Edge& edge) {
  // The table still mentions the predecessor, so it is not forgotten.
  uintptr_t state = predecessor.state.load();
  while ((state & DependenceNode::kComplete) == 0) {
    edge.next = first_edge(state);
    const uintptr_t flags = state & DependenceNode::kFlags;
    if (predecessor.state.compare_exchange_weak(state,
                                                reinterpret_cast<uintptr_t>(&edge) | flags)) {
      return flags;
    }
  }
  return DependenceNode::kComplete;
}

bool may_start(Task& task) { return task.exclusions == nullptr || acquire_exclusions(task); }

/// Counts off one of the things that a head start awaits, and returns whether the task takes one
/// now. The caller still stands for one of the blockers; `leaving` is 1 if it is about to stop.
[[gnu::noinline]] bool takes_head_start(DependenceNode& node, uint32_t leaving) {
  HeadStart& start = *node.head_start();
  if (start.awaited.fetch_sub(1) != 1 || node.blockers.load() == leaving) return false;
  Task& task = *node.task;
  if (task.exclusions != nullptr || !is_vouched_for(task)) return false;
  task.has_head_start = true;
  task.has_holds = true;
  task.holds.fetch_add(1);
  return true;
}

void complete(DependenceNode& node, base::Bell& bell, Released& released) {
  const uintptr_t state = node.state.exchange(DependenceNode::kComplete);
  if ((state & DependenceNode::kForgotten) != 0) free_node(node);
  const bool was_awaited = (state & DependenceNode::kHandedOver) == 0;

  for (Edge* edge = first_edge(state); edge != nullptr;) {
    DependenceNode& successor = *edge->successor;
    Task* waiting = successor.task;
    const bool is_junction = successor.is_junction;
    edge = edge->next;  // Like the two above, before the count below lets the edge's block go.
    if (successor.can_hand_over && was_awaited && takes_head_start(successor, 1)) [[unlikely]] {
      released.ready.push_back(waiting);
    }
    if (successor.blockers.fetch_sub(1) != 1) continue;
    if (is_junction) {
      complete(successor, bell, released);
    } else if (waiting == nullptr) {
      bell.ring();
    } else if (waiting->has_head_start) {
      released.caught_up.push_back(waiting);
    } else if (may_start(*waiting)) {
      released.ready.push_back(waiting);
    }
  }
}

[[gnu::noinline]] void make_head_start(DependenceNode& node) {
  HeadStart& start = *new (node.head_start()) HeadStart{.awaited = node.edge_count + 1};
  std::uninitialized_default_construct_n(start.received(), node.edge_count);
}

DependenceNode& link(DependenceNode& node, const Predecessors& predecessors) {
  node.edge_count = predecessors.size();
  // Relaxed: the first edge publishes the node.
  node.blockers.store(node.edge_count + 1, std::memory_order_relaxed);
  if (node.can_hand_over) make_head_start(node);
  for (uint32_t i = 0; i < node.edge_count; ++i) {
    Edge& edge = *new (node.edges() + i) Edge{.next = nullptr, .successor = &node};
    const uintptr_t flags = add_edge(*predecessors[i], edge);
    if (flags == DependenceNode::kComplete) node.blockers.fetch_sub(1);
    if (flags == 0 || !node.can_hand_over) continue;
    HeadStart& start = *node.head_start();
    if (flags == DependenceNode::kHandedOver)
      start.received()[i] = predecessors[i]->head_start()->own;
    start.awaited.fetch_sub(1);
  }
  return node;
}

DependenceNode& allocate_node(const Predecessors& predecessors, bool can_hand_over) {
  void* block = base::slab::allocate(bytes_for(predecessors.size(), can_hand_over));
  return *new (block) DependenceNode{.can_hand_over = can_hand_over};
}

// The task starts whether or not its predecessors complete meanwhile.
[[gnu::noinline]] bool activate_with_head_start(DependenceNode& node) {
  Task& task = *node.task;
  if (node.blockers.fetch_sub(1) != 1) return true;
  task.has_head_start = false;
  task.holds.fetch_sub(1);
  return true;
}

}  // namespace

DependenceNode& make_node(Task* task, const Predecessors& predecessors) {
  // Relaxed: a node that misses the change only takes no part in a chain.
  const bool can_hand_over =
      has_vouched.load(std::memory_order_relaxed) && task != nullptr && task->is_target;
  DependenceNode& node = allocate_node(predecessors, can_hand_over);
  node.task = task;
  if (task != nullptr) task->node = &node;
  return link(node, predecessors);
}

bool activate(DependenceNode& node) {
  if (node.can_hand_over && takes_head_start(node, 1)) [[unlikely]] {
    return activate_with_head_start(node);
  }
  Task* task = node.task;
  if (node.blockers.fetch_sub(1) != 1 || task == nullptr) return false;
  if (!task->has_head_start) [[likely]] {
    return may_start(*task);
  }
  // Between the two counts a predecessor gave it a head start, and they all completed.
  end_head_start(*task);
  return false;
}

DependenceNode& make_junction(const Predecessors& predecessors) {
  DependenceNode& node = allocate_node(predecessors, false);
  node.is_junction = true;
  link(node, predecessors);
  if (node.blockers.fetch_sub(1) == 1) node.state.store(DependenceNode::kComplete);
  return node;
}

void complete_in_graph(Task& task, Released& released) {
  if (task.exclusions != nullptr) release_exclusions(task, released.ready);
  complete(*task.node, task.arena->bell(), released);
}

// Edges that are added from now on find the handover by themselves.
void hand_over_in_graph(Task& task, ReadyTasks& ready) {
  DependenceNode& node = *task.node;
  Edge* edge = first_edge(node.state.fetch_or(DependenceNode::kHandedOver));
  for (; edge != nullptr; edge = edge->next) {
    DependenceNode& successor = *edge->successor;
    if (!successor.can_hand_over) continue;
    successor.head_start()->received()[edge - successor.edges()] = node.head_start()->own;
    if (takes_head_start(successor, 0)) ready.push_back(successor.task);
  }
}

void forget(DependenceNode& node) {
  if (node.is_complete() ||
      (node.state.fetch_or(DependenceNode::kForgotten) & DependenceNode::kComplete) != 0) {
    free_node(node);
  }
}

void free_node(DependenceNode& node) {
  base::slab::release(&node, bytes_for(node.edge_count, node.can_hand_over));
}

}  // namespace gantry::task
