// Giving work to the fake driver's streams.
#pragma once

#include <functional>

#include "fakes/cuda/world.h"

namespace gantry::cuda {

/// Checks `stream`, and runs `job` in it later, unless the context has failed by then.
CUresult enqueue(CUctx_st& context, CUstream stream, std::function<void()> job);

}  // namespace gantry::cuda
