// What bench/gpu/kernels.cu needs of CUDA when Clang compiles it to IR for the fake driver.
#pragma once

#define __global__ __attribute__((global))
#define __shared__ __attribute__((shared))
#include <__clang_cuda_builtin_vars.h>

__attribute__((device)) inline double __shfl_down_sync(unsigned lanes, double value, int step) {
  const auto bits = __builtin_bit_cast(unsigned long, value);
  const unsigned low = __nvvm_shfl_sync_down_i32(lanes, bits, step, 31);
  const unsigned long high = __nvvm_shfl_sync_down_i32(lanes, bits >> 32, step, 31);
  return __builtin_bit_cast(double, high << 32 | low);
}
