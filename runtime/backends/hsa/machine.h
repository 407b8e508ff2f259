// The GPUs that ROCr finds, and what never changes about them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "backends/hsa/occupancy.h"
#include "backends/hsa/rocr.h"
#include "backends/hsa/target_id.h"
#include "base/status.h"

namespace gantry::hsa {

struct Pool {
  hsa_amd_memory_pool_t handle{};
  size_t alignment = 0;  ///< Of every block.
  size_t bytes = 0;
};

struct Gpu {
  hsa_agent_t agent{};
  hsa_agent_t cpu{};  ///< The nearest one that has memory.
  hsa_profile_t profile{};
  std::string product;
  std::string unique_id;
  std::vector<TargetId> targets;  ///< The processor itself, and then any family that ROCr knows.

  uint32_t compute_units = 0;
  ComputeUnit compute_unit;
  uint32_t most_grid_threads = 0;
  uint32_t most_packets = 0;  ///< In one queue.
  uint64_t ticks_per_second = 0;
  bool is_apu = false;               ///< It has no memory but the host's.
  bool reaches_host_memory = false;  ///< All of it, by way of page faults.

  Pool device_pool;
  Pool host_pool;  ///< Fine-grained: a running kernel and the host see each other's writes.
  Pool argument_pool;
  std::vector<hsa_agent_t> peers;  ///< The other GPUs that it can share memory with, both ways.

  const TargetId& target() const { return targets.front(); }
  bool is_peer_of(hsa_agent_t other) const;
};

struct Machine {
  std::vector<Gpu> gpus;
  uint64_t ticks_per_second = 0;  ///< Of ROCr's own clock, for timestamps and time-outs.

  /// Null if `agent` is not a GPU.
  const Gpu* find_gpu(hsa_agent_t agent) const;
};

/// Starts ROCr and asks it. That starts nothing on any GPU.
base::Status discover(Machine& machine);

}  // namespace gantry::hsa
