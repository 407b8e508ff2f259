#include "team/threadprivate.h"

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <cstdlib>
#include <mutex>
#include <utility>

#include "base/diagnostics.h"
#include "base/os.h"

namespace gantry::team {
namespace {

/// Immutable once it is in the list, so that readers need no lock.
struct Variable {
  void* original;
  ThreadprivateConstructor construct = nullptr;
  ThreadprivateDestructor destroy = nullptr;
  std::vector<std::byte> initial_value;  ///< Empty in a mere registration.
  size_t number = 0;
  const Variable* older = nullptr;
};

constinit base::Lock list_lock;
constinit Variable* newest = nullptr;

Variable* add(Variable variable) {
  variable.older = newest;
  variable.number = newest == nullptr ? 0 : newest->number + 1;
  return newest = new Variable(std::move(variable));
}

/// Every access comes through here first, so the original still has its initial value.
const Variable& describe(void* original, size_t size, void** cache) {
  const std::atomic_ref<void*> cached(*cache);
  if (const void* known = cached.load()) return *static_cast<const Variable*>(known);
  const std::scoped_lock guard(list_lock);
  if (const void* known = cached.load()) return *static_cast<const Variable*>(known);

  const Variable* registered = newest;
  while (registered != nullptr && registered->original != original) registered = registered->older;
  Variable variable = registered != nullptr ? *registered : Variable{.original = original};
  const auto* bytes = static_cast<const std::byte*>(original);
  variable.initial_value.assign(bytes, bytes + size);
  cached = add(std::move(variable));
  return *newest;
}

}  // namespace

void register_threadprivate(void* original, ThreadprivateConstructor construct,
                            ThreadprivateDestructor destroy) {
  const std::scoped_lock guard(list_lock);
  add({.original = original, .construct = construct, .destroy = destroy});
}

base::Lock& threadprivate_lock() { return list_lock; }

void ThreadprivateCopies::destroy_all() {
  while (!copies_.empty()) {
    const Copy copy = copies_.back();
    copies_.pop_back();
    if (copy.destroy != nullptr) copy.destroy(copy.address);
    std::free(copy.address);
  }
}

void* ThreadprivateCopies::copy_of(void* original, size_t size, void** cache, bool uses_original) {
  const Variable& variable = describe(original, size, cache);
  if (uses_original) return original;
  if (copies_.size() <= variable.number) copies_.resize(variable.number + 1);
  if (void* known = copies_[variable.number].address) return known;

  // As aligned as the original, up to a page.
  const auto address = reinterpret_cast<uintptr_t>(original);
  const size_t alignment = std::clamp<size_t>(address & -address, base::kCacheLine, 4096);
  void* copy = base::allocate_aligned(size, alignment);
  if (copy == nullptr) {
    base::fail("out of memory: cannot copy a threadprivate variable of %zu bytes", size);
  }
  copies_[variable.number] = {.address = copy, .destroy = variable.destroy};
  std::ranges::copy(variable.initial_value, static_cast<std::byte*>(copy));
  if (variable.construct != nullptr) variable.construct(copy);
  return copy;
}

}  // namespace gantry::team
