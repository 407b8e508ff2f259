// Loading a device image that is an ordinary shared object.
#pragma once

#include <memory>

#include "backends/device.h"

namespace gantry::hosted {

/// Loads a new instance of `image`, with globals of its own, from a file that exists only in
/// memory.
base::Status load_module(backend::Image image, std::unique_ptr<backend::Module>& module);

}  // namespace gantry::hosted
