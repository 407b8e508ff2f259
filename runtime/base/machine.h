// How the machine's CPUs and memory are arranged, as hwloc finds them.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "base/cpu_set.h"

namespace gantry::base {

/// One NUMA node.
struct MemoryNode {
  int number = 0;          ///< As the kernel knows it.
  CpuSet cpus;             ///< Those it is local to. Several kinds of memory may share them.
  uint64_t capacity = 0;   ///< In bytes; 0 if unknown.
  uint64_t bandwidth = 0;  ///< From its own CPUs, in MiB/s; 0 if unknown.
};

/// Every list has neighbours side by side, and may hold CPUs outside the process's mask.
struct Machine {
  std::vector<CpuSet> threads;
  std::vector<CpuSet> cores;
  std::vector<CpuSet> last_level_caches;
  std::vector<CpuSet> sockets;
  std::vector<MemoryNode> memory;
};

/// Opens hwloc and asks it, which takes milliseconds. Nothing if it is missing or fails.
std::optional<Machine> discover_machine();

/// What discover_machine() gave when first asked.
const std::optional<Machine>& machine();

}  // namespace gantry::base
