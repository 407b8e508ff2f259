// The copies and fills that programs ask for themselves, with omp_target_memcpy and its kin.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "backends/queue.h"
#include "offload/device.h"

namespace gantry::offload {

/// One end of a copy of a rectangular block.
struct Volume {
  uintptr_t address;
  std::span<const size_t> offsets;  ///< In elements, outermost first, like the dimensions.
  std::span<const size_t> dimensions;
};

/// The block as strided copies, whose direction is still open. Nothing if it reaches outside either
/// array.
std::optional<std::vector<backend::Copy>> copies_of_block(const Volume& to, const Volume& from,
                                                          std::span<const size_t> extents,
                                                          size_t element_bytes);

/// A null device is the host. In a deferred target task these return before they are done.
void transfer(Device* to, Device* from, std::vector<backend::Copy> copies, events::Caller caller);
void fill(Device* device, uintptr_t address, uint8_t value, size_t bytes, events::Caller caller);

}  // namespace gantry::offload
