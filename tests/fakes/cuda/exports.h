// The functions of libcuda.so.1, for the fake that defines them and for programs that link with it.
#pragma once

#include "backends/cuda/api.h"

/// What tests and benchmarks call beside Gantry's own.
#define GANTRY_CUDA_OTHER_FUNCTIONS(X)  \
  X(cuCtxGetCurrent, "", api::Context*) \
  X(cuMemcpy, "", api::Address, api::Address, size_t)

namespace gantry::cuda {

#define GANTRY_DECLARE(name, suffix, ...) \
  [[gnu::visibility("default")]] api::Result name(__VA_ARGS__) asm(#name suffix);
GANTRY_CUDA_FUNCTIONS(GANTRY_DECLARE)
GANTRY_CUDA_OTHER_FUNCTIONS(GANTRY_DECLARE)
#undef GANTRY_DECLARE

}  // namespace gantry::cuda
