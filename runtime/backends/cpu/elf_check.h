// Checking a shared object before the dynamic loader, which trusts it, gets to see it.
#pragma once

#include "backends/device.h"
#include "base/status.h"

namespace gantry::cpu {

/// Whether `image` begins like an ELF file for this processor.
bool is_native_elf(backend::Image image);

/// Checks that the tables which the loader follows lie in the image and point into it. Damage to
/// the machine code itself cannot be seen.
base::Status check_shared_object(backend::Image image);

}  // namespace gantry::cpu
