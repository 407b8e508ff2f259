// Turns a launch into what a driver takes, and sees to what the kernel leaves behind.
#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "backends/gpu/device.h"
#include "backends/gpu/module.h"
#include "backends/queue.h"
#include "base/small_vector.h"
#include "base/status.h"

namespace gantry::gpu {

struct Dispatch {
  const Kernel* kernel;
  Geometry geometry;
  uint32_t dynamic_shared_bytes;
  std::span<const base::Word> arguments;  ///< All of them. Valid until the next prepare().
};

/// Serves launches that run one after another, such as those of one queue. It is cheap to make,
/// and a warm launch allocates nothing.
class Launcher {
 public:
  explicit Launcher(Device& device) : device_(device) {}

  base::Status prepare(const backend::Launch& launch, Dispatch& dispatch);

  /// Call it when all that was prepared has ended or failed, with the driver's `outcome`. Prints
  /// what the kernels printed, and adds to a failure whatever the device runtime knows of it.
  base::Status conclude(base::Status outcome);

 private:
  base::Status find_scratch(const Dispatch& dispatch, base::Word& middle);

  Device& device_;
  base::SmallVector<base::Word, 16> arguments_;
  base::SmallVector<Scratch, 2> scratch_;
  bool is_watching_ = false;
};

}  // namespace gantry::gpu
