#include "entry/gomp/reductions.h"

#include <optional>

#include "abi/export.h"
#include "abi/gcc.h"
#include "base/diagnostics.h"
#include "entry/host_constructs.h"
#include "task/group.h"
#include "team/shared_block.h"

namespace gantry::entry::gomp {
namespace {

using abi::gcc::Reductions;

template <class Allocate>
void provide_copies(Reductions& reductions, Allocate allocate) {
  reductions.threads = team::current().team().size();
  const size_t bytes = reductions.bytes_per_thread * reductions.threads;
  reductions.copies = static_cast<std::byte*>(allocate(bytes, reductions.alignment));
  if (reductions.copies == nullptr) {
    base::fail("out of memory: a task reduction needs %zu bytes for its threads' copies", bytes);
  }
}

/// A nested task knows a variable only by its parent's copy, so that names it too.
std::optional<Reductions::Variable> find(const Reductions& reductions, void* name) {
  const auto address = reinterpret_cast<uintptr_t>(name);
  const uintptr_t distance = address - reinterpret_cast<uintptr_t>(reductions.copies);
  const bool is_copy = distance < reductions.bytes_per_thread * reductions.threads;
  const size_t offset = is_copy ? distance % reductions.bytes_per_thread : 0;
  for (const Reductions::Variable& variable : reductions.variables()) {
    if (is_copy ? variable.offset == offset : variable.original == address) return variable;
  }
  // The copy of an array section may be named by any of its elements.
  if (is_copy) return Reductions::Variable{.original = 0, .offset = offset, .unused = 0};
  return std::nullopt;
}

struct Addresses {
  void* copy;
  void* original;
};

Addresses addresses_of(void* name) {
  for (const task::Group* group = team::current_task().group; group != nullptr;
       group = group->outer) {
    const Reductions* reductions = group->gcc_reductions;
    if (reductions == nullptr) continue;
    if (const auto variable = find(*reductions, name)) {
      std::byte* own = reductions->copies + team::current().index * reductions->bytes_per_thread;
      return {own + variable->offset, reinterpret_cast<void*>(variable->original)};
    }
  }
  task::fail_for_unknown_reduction(name);
}

}  // namespace

void make_copies(Reductions& reductions) { provide_copies(reductions, team::make_block); }

void begin_shared_reductions(Reductions& reductions, events::Caller caller) {
  provide_copies(reductions, [](size_t bytes, size_t alignment) {
    return team::share_block(team::current(), bytes, alignment);
  });
  task::begin_group(nullptr, caller).gcc_reductions = &reductions;
}

GANTRY_API void GOMP_taskgroup_reduction_register(Reductions* reductions) {
  make_copies(*reductions);
  team::current_task().group->gcc_reductions = reductions;
}

GANTRY_API void GOMP_taskgroup_reduction_unregister(Reductions* reductions) {
  team::release_block(reductions->copies);
}

// It follows the construct's barrier, after which the first thread combines the copies.
GANTRY_API void GOMP_workshare_task_reduction_unregister(abi::gcc::Bool is_cancelled) {
  team::release_block(team::current_task().group->gcc_reductions->copies);
  task::end_group(nullptr, GANTRY_CALLER);
  if (!is_cancelled) barrier(Wait::kRuntimeBarrier, nullptr, GANTRY_CALLER);
}

// Replaces each of `count` names by the thread's copy, and appends the first few's originals.
GANTRY_API void GOMP_task_reduction_remap(size_t count, size_t originals, void** names) {
  for (size_t i = 0; i < count; ++i) {
    const Addresses found = addresses_of(names[i]);
    names[i] = found.copy;
    if (i < originals) names[count + i] = found.original;
  }
}

}  // namespace gantry::entry::gomp
