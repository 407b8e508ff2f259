// Checking a code object before ROCr, which trusts it, gets to see it.
#pragma once

#include <string>

#include "backends/device.h"
#include "backends/hsa/metadata.h"
#include "base/status.h"

namespace gantry::hsa {

struct CodeObject {
  int version = 0;  ///< 5 or 6.
  Metadata metadata;
  std::string undefined_symbol;  ///< One that it uses and lacks, if there is any.
};

/// Checks that the tables which the loader follows lie in `image` and point into it, and reads its
/// metadata. Damage to the machine code itself cannot be seen.
base::Status read_code_object(backend::Image image, CodeObject& object);

}  // namespace gantry::hsa
