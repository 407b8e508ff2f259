// The memory that the fake driver knows. All of it is the host's in truth.
#pragma once

#include <cstddef>

#include "fakes/cuda/world.h"

namespace gantry::cuda {

/// For the variables of modules. Adding one twice does no harm.
void add_variable(CUctx_st& context, CUdeviceptr address, size_t bytes);
void remove_variable(CUdeviceptr address);

/// Rejects a range that leaves its block, or lies on a GPU that `context` has no access to. Returns
/// false if it is in no block, and so is pageable.
bool check_range(CUctx_st& context, CUdeviceptr address, size_t bytes);

}  // namespace gantry::cuda
