// Which of a task's children last used each address, and how.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "abi/tasks.h"
#include "base/slab.h"
#include "base/small_vector.h"
#include "task/dependence_graph.h"
#include "task/exclusion.h"

namespace gantry::task {

/// Private to the parent, so it needs no lock. It forgets complete tasks as it goes, so its size
/// follows the number of incomplete ones.
class DependenceTable : public base::slab::Allocated {
 public:
  using Dependences = std::span<const abi::Dependence>;

  DependenceTable() = default;
  DependenceTable(const DependenceTable&) = delete;
  DependenceTable& operator=(const DependenceTable&) = delete;
  ~DependenceTable() { clear(); }

  /// Adds the incomplete tasks that a new one must wait for. Returns whether it has a mutexinoutset
  /// dependence, and so may be kept from running by others as well.
  bool find_predecessors(Dependences dependences, Predecessors& found) const;

  /// The same for the parent itself, which waits for tasks that it would only exclude, too.
  void find_all_conflicts(Dependences dependences, Predecessors& found) const;

  /// Enters a new task, which must not have been activated.
  void record(Dependences dependences, DependenceNode& node);

  void clear();

 private:
  /// The users of an address come in phases: one writer, or any number that share a kind. A task
  /// that joins the latest phase waits for the one before; one that begins a phase waits for the
  /// latest.
  struct Users : base::slab::Allocated {
    uint32_t latest_begins = 0;  ///< `nodes` holds the phase before, then the latest.
    uint8_t kind = abi::Dependence::kInOut;
    base::SmallVector<DependenceNode*, 3> nodes;
    std::shared_ptr<Exclusion> exclusion;

    bool admits(uint8_t other) const { return other == kind && kind != abi::Dependence::kInOut; }
    void forget_first(uint32_t count);
    void forget_complete();
    void replace_by_junction();
  };

  struct Slot {
    uintptr_t address;
    Users* users;  ///< Null in an empty slot.
  };

  size_t position_of(uintptr_t address) const;
  void find(uintptr_t address, uint8_t kind, Predecessors& found) const;
  void record_use(const abi::Dependence& dependence, DependenceNode& node);
  Users& users_of(uintptr_t address);
  void rebuild();

  std::vector<Slot> slots_;  ///< Open addressing; empty or a power of two.
  size_t used_ = 0;
  DependenceNode* all_memory_ = nullptr;  ///< The writer of every address that has no slot.
  std::shared_ptr<base::Lock> exclusion_lock_;
};

}  // namespace gantry::task
