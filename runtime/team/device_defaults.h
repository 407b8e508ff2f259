// The control variables of which each device, and the host, has its own.
#pragma once

#include <atomic>
#include <vector>

#include "base/icvs.h"

namespace gantry::team {

inline constexpr int kHostDevice = -1;

struct DeviceDefaults {
  int device;
  base::Icvs icvs;               ///< What its initial threads start with.
  std::vector<int> thread_list;  ///< OMP_NUM_THREADS, by nesting level.

  /// 0 if unset. Programs may change these two.
  mutable std::atomic<int> teams;
  mutable std::atomic<int> teams_thread_limit;
};

/// Made from the settings on first use, and kept for good.
const DeviceDefaults& defaults_of(int device);

}  // namespace gantry::team
