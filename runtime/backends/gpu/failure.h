// What a program is told when a GPU fails.
#pragma once

#include <span>

#include "backends/gpu/module.h"
#include "backends/gpu/stream_device.h"
#include "base/status.h"

namespace gantry::gpu {

inline constexpr const char* kLostToFork =
    "this process is a fork of one that had used the GPU's driver, which does not survive a fork; "
    "fork before the first use of a device, or call exec in the child";

/// Adds to the driver's `failure` the kernels of the batch that met it, and what to do. A fault
/// fails every batch on the device, so any of the kernels that are `running` may be the cause.
base::Status explain_failure(const base::Status& failure, StreamDevice::Health health,
                             std::span<const Kernel* const> in_batch,
                             std::span<const Kernel* const> running);

}  // namespace gantry::gpu
