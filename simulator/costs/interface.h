// Counting what a kernel would cost on a GPU, for `gantry profile`. It is part of the engine's
// library.
//
// `gantry-jit count` gives each kernel a twin that reports its blocks, branches and addresses. Some
// teams of some launches run that twin, and each such launch adds a Sample to a file.
#pragma once

#include <cstdint>
#include <string_view>

namespace gantry::sim {
struct Launch;
struct Outcome;
}  // namespace gantry::sim

namespace gantry::costs {

/// Names the folder in which each process writes PID.costs. Without it nothing is counted.
inline constexpr const char* kFolderVariable = "GANTRY_COSTS_FOLDER";
inline constexpr const char* kFileSuffix = ".costs";

/// Names the architecture whose registers are wanted, such as "sm_80".
inline constexpr const char* kArchitectureVariable = "GANTRY_COSTS_ARCH";

inline constexpr const char* kTwinSuffix = ".counted";
inline constexpr const char* kTableSymbol = "gantry_cost_table";

/// Kept recordings hold these numbers.
enum class Operation : uint32_t {
  kBlock,  ///< The start of a basic block.
  kBranch,
  kLoad,
  kStore,
  kAtomic,
  kBarrier,
  kInteger,  ///< Also comparisons, conversions, calls and a thread's own stack.
  kFloat32,
  kFloat64,
  kSpecial,  ///< Division, roots and transcendental functions.
};

constexpr bool is_access(Operation operation) {
  return operation >= Operation::kLoad && operation <= Operation::kAtomic;
}

// gantry-jit lays out the next two structures field by field.

/// A block, a branch, an access, or the operations of one type that a line has in one block. A
/// block's own site comes before the others that it holds.
struct Site {
  const char* file;
  const char* variable;  ///< If an access is known to lie in one of the image's own.
  uint64_t variable_bytes;
  uint32_t line;
  Operation operation;
  uint32_t amount;  ///< Of operations, or the bytes of an access whose size is fixed.
  uint32_t guard;   ///< For a block, the branch that decides which lanes come to it; else kNoSite.
};

inline constexpr uint32_t kNoSite = UINT32_MAX;

struct Table {
  const Site* sites;
  uint64_t count;
};

/// What a sim::Launch does not say.
struct Context {
  const char* folder;
  const Table* table;
  uint64_t trip_count;
  uint32_t processors;  ///< Of the simulated device.
  uint32_t most_teams;  ///< That the launch would get on a GPU of any size.
  /// A line "KERNEL REGISTERS SPILLED-BYTES" for each kernel, or empty.
  std::string_view resources;
};

/// Stands in for gantry_sim_run.
extern "C" [[gnu::visibility("default")]] void gantry_sim_run_counted(const Context& context,
                                                                      const sim::Launch& launch,
                                                                      sim::Outcome& outcome);

}  // namespace gantry::costs
