// Handles of memory spaces, and the NUMA nodes behind them.
#include "memory/space.h"

#include <algorithm>
#include <array>

#include "base/allocator_traits.h"
#include "base/growing_set.h"
#include "base/lazy.h"

namespace gantry::memory {
namespace {

struct Predefined {
  uintptr_t space;
  uintptr_t allocator;
  MemoryKind kind;
};

constexpr auto kPredefined = std::to_array<Predefined>({
    {base::kDefaultSpace, base::kDefaultAllocator, MemoryKind::kOrdinary},
    {base::kLargeCapacitySpace, base::kLargeCapacityAllocator, MemoryKind::kLargeCapacity},
    {base::kConstantSpace, base::kConstantAllocator, MemoryKind::kOrdinary},
    {base::kHighBandwidthSpace, base::kHighBandwidthAllocator, MemoryKind::kHighBandwidth},
    {base::kLowLatencySpace, base::kLowLatencyAllocator, MemoryKind::kOrdinary},
});

// OpenMP has no routine that frees a space, so equal ones share a handle.
constinit base::GrowingSet<Space> derived_spaces;
constinit base::GrowingSet<Nodes> subsets;
constinit std::array<base::Lazy<Nodes>, 3> nodes_by_kind;

std::optional<Predefined> find_predefined(uintptr_t handle) {
  if (base::is_llvm_target_handle(handle)) return {{handle, handle, MemoryKind::kOrdinary}};
  if (handle == base::kNullSpace || handle == base::kGnuManagedSpace) handle = base::kDefaultSpace;
  const auto* found = std::ranges::find(kPredefined, handle, &Predefined::space);
  if (found == kPredefined.end()) return std::nullopt;
  return *found;
}

uintptr_t handle_of(const Space& space) {
  return reinterpret_cast<uintptr_t>(&derived_spaces.find_or_add(space));
}

/// How well `node` serves as memory of `kind`; 0 if unknown.
uint64_t merit(const base::MemoryNode& node, MemoryKind kind) {
  if (kind == MemoryKind::kHighBandwidth) return node.bandwidth;
  if (kind == MemoryKind::kLargeCapacity) return node.capacity;
  return UINT64_MAX - static_cast<uint64_t>(node.number);
}

bool is_of_kind(const base::Machine& machine, const base::MemoryNode& node, MemoryKind kind) {
  bool beats_another = false;
  for (const base::MemoryNode& other : machine.memory) {
    if ((other.cpus & node.cpus).empty() || merit(other, kind) == 0) continue;
    if (merit(other, kind) > merit(node, kind)) return false;
    if (merit(other, kind) < merit(node, kind)) beats_another = true;
  }
  return beats_another || (kind == MemoryKind::kOrdinary && !node.cpus.empty());
}

Nodes nodes_of_kind(const base::Machine& machine, MemoryKind kind) {
  Nodes nodes;
  for (const base::MemoryNode& node : machine.memory) {
    if (is_of_kind(machine, node, kind)) nodes.push_back(&node);
  }
  return nodes;
}

}  // namespace

std::optional<Space> find_space(uintptr_t handle) {
  if (base::is_address_handle(handle)) return *reinterpret_cast<const Space*>(handle);
  const std::optional<Predefined> predefined = find_predefined(handle);
  if (!predefined) return std::nullopt;
  return Space{
      .kind = predefined->kind,
      .is_for_kernels = base::is_llvm_target_handle(handle) || handle == base::kGnuManagedSpace};
}

uintptr_t shared_space(uintptr_t handle, bool for_devices) {
  const std::optional<Predefined> predefined = find_predefined(handle);
  if (!predefined) return base::kNullSpace;
  if (!for_devices) return predefined->space;
  return handle_of({.kind = predefined->kind, .is_for_devices = true});
}

uintptr_t allocator_of_space(uintptr_t handle) {
  const std::optional<Predefined> predefined = find_predefined(handle);
  return predefined ? predefined->allocator : base::kNullAllocator;
}

int resource_count(uintptr_t handle) {
  const std::optional<Space> space = find_space(handle);
  if (!space) return 0;
  return std::max(1, static_cast<int>(nodes_of(*space).size()));  // Without hwloc, all is one.
}

uintptr_t subspace(uintptr_t handle, std::span<const int> resources) {
  std::optional<Space> space = find_space(handle);
  const int count = resource_count(handle);
  const auto exists = [&](int resource) { return resource >= 0 && resource < count; };
  if (!space || resources.empty() || !std::ranges::all_of(resources, exists))
    return base::kNullSpace;
  Nodes chosen;
  int resource = 0;
  for (const base::MemoryNode* node : nodes_of(*space)) {
    if (std::ranges::count(resources, resource++) > 0) chosen.push_back(node);
  }
  space->subset = &subsets.find_or_add(chosen);
  return handle_of(*space);
}

const Nodes& nodes_of(const Space& space) {
  if (space.subset != nullptr) return *space.subset;
  return nodes_by_kind[static_cast<size_t>(space.kind)].get([&] {
    const std::optional<base::Machine>& machine = base::machine();
    return machine ? select_nodes(*machine, space.kind) : Nodes();
  });
}

bool is_special(const Space& space) {
  if (space.kind == MemoryKind::kOrdinary && space.subset == nullptr) return false;
  return nodes_of(space) != nodes_of(Space{});
}

Nodes select_nodes(const base::Machine& machine, MemoryKind kind) {
  Nodes nodes = nodes_of_kind(machine, kind);
  if (nodes.empty()) return nodes_of_kind(machine, MemoryKind::kOrdinary);
  return nodes;
}

}  // namespace gantry::memory
