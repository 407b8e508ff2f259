// From the counts of one launch to its time on a GPU. docs/costs.md explains the model.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "model/gpus.h"
#include "simulator/costs/sample.h"

namespace gantry::profile {

/// No vendor publishes these, so they are assumptions.
inline constexpr double kLaunchSeconds = 4e-6;
inline constexpr double kCopySeconds = 5e-6;
inline constexpr double kAllocationSeconds = 0.2e-6;

/// What an access is to.
struct Target {
  std::string name;       ///< Empty if unknown.
  uint64_t identity = 0;  ///< 0 unless it is the user's global memory.
  double bytes = 0;
};

/// What some code asks of each part of a GPU.
struct Demand {
  double memory_bytes = 0;
  double cache_bytes = 0;
  double bank_passes = 0;
  double issue_cycles = 0;    ///< Of one processor.
  double serial_atomics = 0;  ///< At one address.
  double chain_cycles = 0;    ///< That one warp takes from its start to its end.

  void add(const Demand& other, double factor);
};

/// How a launch lies on a GPU.
struct Placement {
  double teams;           ///< Which differ from the simulator's if the launch leaves them open.
  uint32_t threads;       ///< Of a team.
  double resident_teams;  ///< That a processor holds at once.
  enum class Limit : uint8_t { kThreads, kTeams, kRegisters, kSharedMemory } limit;

  /// The share of a processor's threads that can be resident.
  double occupancy(const Gpu& gpu) const;

  /// The share of the GPU's places for teams that the grid fills.
  double fill(const Gpu& gpu) const;
};

/// Seconds that each part of a GPU would take by itself.
struct Times {
  double memory;
  double cache;
  double banks;
  double arithmetic;
  double atomics;
  double latency;

  /// Without the launch. The parts overlap, but not perfectly, so it is their Euclidean norm.
  double total() const;

  double sum() const { return memory + cache + banks + arithmetic + atomics + latency; }
};

Times times_of(const Demand& demand, const Placement& placement, const Gpu& gpu);

/// One launch. Its lists have an entry for each row of the sample.
struct Estimate {
  Estimate(const costs::Sample& sample, std::vector<Target> targets, const Gpu& gpu);

  /// What the launch would save without `part` of its demand.
  double saving(const Demand& part) const;

  const costs::Sample& sample;
  const Gpu& gpu;
  std::vector<Target> targets;
  std::vector<costs::WarpCounts> counts;  ///< By the GPU's rules.
  std::vector<Demand> demands;
  /// The memory_bytes that each would have if all accesses were coalesced.
  std::vector<double> least_memory_bytes;
  Placement placement;
  Demand demand;
  Times times{};

 private:
  void add_rows();
  void add_memory();
};

}  // namespace gantry::profile
