// A code object that ROCr has loaded on one GPU.
#pragma once

#include <memory>

#include "backends/device.h"
#include "backends/gpu/code.h"
#include "backends/hsa/faults.h"
#include "backends/hsa/machine.h"
#include "base/status.h"

namespace gantry::hsa {

/// Loads a code object, or IR after compiling it for `gpu`. `image` outlives `code`.
base::Status load_executable(const Gpu& gpu, const Faults& faults, backend::Image image,
                             std::unique_ptr<gpu::Code>& code);

}  // namespace gantry::hsa
