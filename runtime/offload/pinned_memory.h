// The program's own memory that is registered with GPUs' drivers.
//
// A driver takes whole pages, and no page twice, while a program's ranges may share pages. A
// backend is told only once one of its devices is in use, because starting a GPU is costly.
#pragma once

#include <cstddef>

#include "backends/device.h"
#include "base/lock.h"

namespace gantry::offload::pinned_memory {

/// Returns whether a driver holds the pages now. Each call needs its own remove() in any case.
bool add(const void* begin, size_t bytes);

/// Does nothing unless add() has been given `begin`.
void remove(const void* begin);

/// Registers what is pinned now and later with `family`, through one of its devices.
void register_with(backend::Backend& family, backend::Device& device);

/// Where the kernels of `family` find a range that has been added. Null if its driver has refused,
/// or has put the pages apart.
void* address_for(const backend::Backend& family, const void* begin, size_t bytes);

/// For fork.
base::Lock& lock();

}  // namespace gantry::offload::pinned_memory
