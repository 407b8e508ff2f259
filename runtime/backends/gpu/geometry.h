// How many teams and threads a kernel starts with.
#pragma once

#include <array>
#include <cstdint>

#include "abi/device_runtime.h"
#include "backends/queue.h"

namespace gantry::gpu {

using Extent = std::array<uint32_t, 3>;

struct Geometry {
  Extent teams;
  Extent threads;  ///< As the hardware counts them, with a generic kernel's extra warp.
};

/// What one GPU can do.
struct Limits {
  uint32_t processors;
  uint32_t most_teams;        ///< Along x.
  uint64_t most_threads;      ///< Along x, in all teams together.
  uint64_t ticks_per_second;  ///< Of the clock that kernels read.
  /// How many of its iterations outweigh a thread's part in a reduction, if threads come at a
  /// price.
  uint32_t iterations_worth_a_reduction = 0;
};

/// What the driver says of one kernel.
struct Occupancy {
  uint32_t warp_size;
  uint32_t most_threads;      ///< In one team.
  uint32_t resident_threads;  ///< That one processor holds at once.
};

/// What the program has set for a device. Zero stands for unset.
struct Preferences {
  uint32_t teams = 0;
  uint32_t teams_thread_limit = 0;
  uint32_t thread_limit = 0;
  uint32_t threads = 0;
};

/// How many processors a launch is spread over, if the program leaves its teams open.
uint32_t choose_processors(const backend::Launch& launch, const abi::KernelEnvironment& kernel,
                           const Occupancy& occupancy, const Limits& limits);

/// A bare kernel gets exactly what it asks for, which the driver may refuse. Any other gets a
/// geometry that is within every limit.
Geometry choose_geometry(const backend::Launch& launch, const abi::KernelEnvironment& kernel,
                         const Occupancy& occupancy, const Limits& limits,
                         const Preferences& preferences);

}  // namespace gantry::gpu
