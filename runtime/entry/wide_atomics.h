// The one lock behind every atomic construct that a compiler leaves to the runtime and that no
// instruction can do.
#pragma once

#include "base/lock.h"
#include "base/os.h"

namespace gantry::entry {

alignas(base::kCacheLine) inline constinit base::Lock wide_atomics;

}  // namespace gantry::entry
