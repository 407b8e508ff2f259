// How many of a kernel's threads one compute unit holds.
#pragma once

#include <cstdint>
#include <string_view>

#include "backends/gpu/geometry.h"
#include "backends/hsa/metadata.h"

namespace gantry::hsa {

/// What ROCr says of a compute unit.
struct ComputeUnit {
  uint32_t simds = 0;
  uint32_t waves = 0;         ///< In all of its SIMDs together.
  uint32_t shared_bytes = 0;  ///< Its LDS, which is also the most that one team may have.
};

/// By the kernel's registers and static LDS. `processor` is the GPU's, such as "gfx90a".
gpu::Occupancy occupancy_of(const KernelMetadata& kernel, std::string_view processor,
                            const ComputeUnit& unit);

}  // namespace gantry::hsa
