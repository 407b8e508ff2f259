#include "task/dependence_table.h"

#include "events/listener.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace gantry::task {
namespace {

using abi::Dependence;

constexpr size_t kLeastSlots = 16;

// One large phase after another would otherwise take an edge for every pair of tasks.
constexpr uint32_t kLargePhase = 16;

bool names_all_memory(const Dependence& dependence) {
  return (dependence.kind & Dependence::kAllMemory) != 0;
}

uint8_t kind_of(const Dependence& dependence) {
  constexpr uint8_t kWrites = 0x2;
  return (dependence.kind & kWrites) != 0 ? uint8_t{Dependence::kInOut} : dependence.kind;
}

DependenceNode* mention(DependenceNode& node) {
  ++node.mentions;
  return &node;
}

void unmention(DependenceNode& node) {
  if (--node.mentions == 0) forget(node);
}

void add_if_incomplete(DependenceNode* node, Predecessors& found) {
  if (node == nullptr || node->is_complete()) return;
  if (found.empty() || found.back() != node) found.push_back(node);
}

}  // namespace

void DependenceTable::Users::forget_first(uint32_t count) {
  for (uint32_t i = 0; i < count; ++i) unmention(*nodes[i]);
  for (uint32_t i = count; i < nodes.size(); ++i) nodes[i - count] = nodes[i];
  nodes.truncate(nodes.size() - count);
}

void DependenceTable::Users::forget_complete() {
  uint32_t kept = 0;
  uint32_t kept_before_latest = 0;
  for (uint32_t i = 0; i < nodes.size(); ++i) {
    if (nodes[i]->is_complete()) {
      unmention(*nodes[i]);
      continue;
    }
    nodes[kept++] = nodes[i];
    if (i < latest_begins) kept_before_latest = kept;
  }
  nodes.truncate(kept);
  latest_begins = kept_before_latest;
}

void DependenceTable::Users::replace_by_junction() {
  Predecessors all;
  for (DependenceNode* node : nodes) add_if_incomplete(node, all);
  DependenceNode& junction = make_junction(all);
  forget_first(nodes.size());
  nodes.push_back(mention(junction));
}

size_t DependenceTable::position_of(uintptr_t address) const {
  constexpr uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;
  const size_t mask = slots_.size() - 1;
  size_t position = address * kGoldenRatio >> std::countl_zero(mask);
  while (slots_[position].users != nullptr && slots_[position].address != address) {
    position = (position + 1) & mask;
  }
  return position;
}

void DependenceTable::find(uintptr_t address, uint8_t kind, Predecessors& found) const {
  const Users* users = used_ == 0 ? nullptr : slots_[position_of(address)].users;
  if (users == nullptr) return add_if_incomplete(all_memory_, found);
  const bool joins = users->admits(kind);
  const uint32_t end = joins ? users->latest_begins : users->nodes.size();
  for (uint32_t i = joins ? 0 : users->latest_begins; i < end; ++i) {
    add_if_incomplete(users->nodes[i], found);
  }
}

bool DependenceTable::find_predecessors(Dependences dependences, Predecessors& found) const {
  bool is_exclusive = false;
  for (const Dependence& dependence : dependences) {
    if (names_all_memory(dependence)) [[unlikely]] {
      add_if_incomplete(all_memory_, found);
      for (const Slot& slot : slots_) {
        if (slot.users != nullptr) find(slot.address, Dependence::kInOut, found);
      }
      return false;
    }
    is_exclusive |= dependence.kind == Dependence::kMutexInOutSet;
    find(dependence.address, kind_of(dependence), found);
  }
  return is_exclusive;
}

void DependenceTable::find_all_conflicts(Dependences dependences, Predecessors& found) const {
  if (!find_predecessors(dependences, found)) return;
  for (const Dependence& dependence : dependences) {
    if (dependence.kind != Dependence::kMutexInOutSet) continue;
    find(dependence.address, Dependence::kInOut, found);
  }
}

void DependenceTable::record(Dependences dependences, DependenceNode& node) {
  mention(node);  // A task that names an address twice displaces itself, and must survive that.
  if (std::ranges::any_of(dependences, names_all_memory)) [[unlikely]] {
    clear();
    all_memory_ = mention(node);
  } else {
    for (const Dependence& dependence : dependences) record_use(dependence, node);
  }
  unmention(node);
}

void DependenceTable::record_use(const Dependence& dependence, DependenceNode& node) {
  const uint8_t kind = kind_of(dependence);
  Users& users = users_of(dependence.address);
  if (!users.admits(kind)) {
    // Nobody joins a writer's phase, so nobody will ask for the one before it.
    users.forget_first(kind == Dependence::kInOut ? users.nodes.size() : users.latest_begins);
    if (users.nodes.size() > kLargePhase &&
        !(events::are_heard() && events::listener->wants_edges())) {
      users.replace_by_junction();
    }
    users.latest_begins = users.nodes.size();
    users.kind = kind;
    users.exclusion.reset();
  } else if (users.nodes.is_full()) {
    users.forget_complete();
    users.nodes.reserve(size_t{2} * users.nodes.size());  // Keeps these sweeps far apart.
  }
  users.nodes.push_back(mention(node));

  if (kind != Dependence::kMutexInOutSet) return;
  if (exclusion_lock_ == nullptr) exclusion_lock_ = std::make_shared<base::Lock>();
  if (users.exclusion == nullptr) {
    users.exclusion = std::make_shared<Exclusion>();
    users.exclusion->lock = exclusion_lock_;
  }
  join_exclusion(*node.task, users.exclusion);
}

DependenceTable::Users& DependenceTable::users_of(uintptr_t address) {
  if (2 * used_ >= slots_.size()) rebuild();
  Slot& slot = slots_[position_of(address)];
  if (slot.users == nullptr) {
    slot = {.address = address, .users = new Users};
    ++used_;
    if (all_memory_ != nullptr) slot.users->nodes.push_back(mention(*all_memory_));
  }
  return *slot.users;
}

void DependenceTable::rebuild() {
  for (Slot& slot : slots_) {
    if (slot.users == nullptr) continue;
    slot.users->forget_complete();
    if (!slot.users->nodes.empty()) continue;
    delete std::exchange(slot.users, nullptr);
    --used_;
  }
  const size_t size = std::max(kLeastSlots, std::bit_ceil(4 * used_));
  for (const Slot& slot : std::exchange(slots_, std::vector<Slot>(size))) {
    if (slot.users != nullptr) slots_[position_of(slot.address)] = slot;
  }
}

void DependenceTable::clear() {
  if (all_memory_ != nullptr) unmention(*std::exchange(all_memory_, nullptr));
  if (used_ == 0) return;
  for (const Slot& slot : slots_) {
    if (slot.users == nullptr) continue;
    slot.users->forget_first(slot.users->nodes.size());
    delete slot.users;
  }
  slots_.clear();
  used_ = 0;
}

}  // namespace gantry::task
