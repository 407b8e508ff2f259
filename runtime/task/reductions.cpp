#include "task/reductions.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "base/slab.h"

namespace gantry::task {
namespace {

size_t bytes_of(const abi::TaskReduction& item) { return std::max<size_t>(item.size, 1); }

void initialize(const abi::TaskReduction& item, void* copy) {
  if (item.initialize != nullptr) {
    item.initialize(copy, item.original != nullptr ? item.original : item.shared);
  } else {
    std::memset(copy, 0, item.size);
  }
}

void* make_copy(const abi::TaskReduction& item) {
  void* copy = base::slab::allocate(bytes_of(item));
  initialize(item, copy);
  return copy;
}

void fold_in(const abi::TaskReduction& item, void* copy) {
  if (copy == nullptr) return;
  item.combine(item.shared, copy);
  if (item.destroy != nullptr) item.destroy(copy);
}

}  // namespace

Reductions::Reductions(std::span<const abi::TaskReduction> items, uint32_t threads) {
  for (const abi::TaskReduction& item : items) {
    variables_.push_back(
        {.item = item, .by_thread = std::vector<std::atomic<void*>>(threads), .exclusive = {}});
  }
}

Reductions::Variable* Reductions::find(void* address, uint32_t user) {
  for (Variable& variable : variables_) {
    if (address == variable.item.shared || address == variable.item.original) return &variable;
    if (user != kExclusive && address == variable.by_thread[user]) return &variable;
  }
  for (Variable& variable : variables_) {
    if (std::ranges::find(variable.by_thread, address, [](const auto& copy) {
          return copy.load();
        }) != variable.by_thread.end()) {
      return &variable;
    }
  }
  const std::scoped_lock guard(lock_);
  for (Variable& variable : variables_) {
    if (std::ranges::count(variable.exclusive, address) > 0) return &variable;
  }
  return nullptr;
}

void* Reductions::copy_for(void* variable, uint32_t user, TaskCopies*& to_fold) {
  Variable* found = find(variable, user);
  if (found == nullptr) return nullptr;
  if (user == kExclusive) {
    void* copy = make_copy(found->item);
    const std::scoped_lock guard(lock_);
    found->exclusive.push_back(copy);
    return copy;
  }
  std::atomic<void*>& copy = found->by_thread[user];
  if (copy == nullptr) copy = make_copy(found->item);
  if (found->item.needs_task()) {
    to_fold =
        new TaskCopies{.reductions = *this, .item = found->item, .copy = copy, .next = to_fold};
  }
  return copy;
}

void Reductions::fold(TaskCopies* copies) {
  while (copies != nullptr) {
    {
      const std::scoped_lock guard(copies->reductions.lock_);
      fold_in(copies->item, copies->copy);
      initialize(copies->item, copies->copy);
    }
    delete std::exchange(copies, copies->next);
  }
}

void Reductions::combine() {
  for (const Variable& variable : variables_) {
    for (void* copy : variable.exclusive) fold_in(variable.item, copy);
    if (variable.item.needs_task()) continue;
    for (void* copy : variable.by_thread) fold_in(variable.item, copy);
  }
}

Reductions::~Reductions() {
  for (const Variable& variable : variables_) {
    for (void* copy : variable.exclusive) base::slab::release(copy, bytes_of(variable.item));
    for (void* copy : variable.by_thread) {
      if (copy != nullptr) base::slab::release(copy, bytes_of(variable.item));
    }
  }
}

}  // namespace gantry::task
