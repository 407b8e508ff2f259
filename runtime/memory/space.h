// OpenMP's memory spaces, known by their omp_memspace_handle_t. A space's resources are NUMA nodes.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "base/machine.h"

namespace gantry::memory {

/// The kinds of memory that a machine may have side by side.
enum class MemoryKind : uint8_t { kOrdinary, kHighBandwidth, kLargeCapacity };

using Nodes = std::vector<const base::MemoryNode*>;

/// What a handle stands for.
struct Space {
  MemoryKind kind = MemoryKind::kOrdinary;
  bool is_for_devices = false;    ///< A "target memory space", whose default fallback is null_fb.
  bool is_for_kernels = false;    ///< Kernels use its memory where it is, with no mapping.
  const Nodes* subset = nullptr;  ///< If not null, the space has only these nodes.

  bool operator==(const Space&) const = default;
};

/// The space that `handle` stands for, if any. The null handle is the default space.
std::optional<Space> find_space(uintptr_t handle);

/// The handle of the predefined space `handle` as seen from the host alone, or `for_devices`: the
/// same memory, which all CPU devices reach. The null handle if `handle` is not predefined.
uintptr_t shared_space(uintptr_t handle, bool for_devices);

/// The predefined allocator of a predefined space, or else the null handle.
uintptr_t allocator_of_space(uintptr_t handle);

/// How many resources the space has; 0 if `handle` is no space. Loads hwloc.
int resource_count(uintptr_t handle);

/// A space with some of the resources of another. The null handle if one of them does not exist.
uintptr_t subspace(uintptr_t handle, std::span<const int> resources);

/// The nodes of `space`; empty if hwloc is missing. Loads hwloc.
const Nodes& nodes_of(const Space& space);

/// Whether memory of `space` differs from malloc's. Loads hwloc unless the kind is ordinary.
bool is_special(const Space& space);

/// The nodes of `machine` that hold memory of `kind`. A node is ordinary if it has the lowest
/// number of those that share its CPUs, and of another kind if it beats one of them and none beats
/// it. A kind that the machine lacks gets the ordinary nodes.
Nodes select_nodes(const base::Machine& machine, MemoryKind kind);

}  // namespace gantry::memory
