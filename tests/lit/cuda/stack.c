// Recursive code gets a stack of 16 KiB beyond its known frames, and other code is left to the
// driver.
// RUN: %{build}
// DEFINE: %{says} = FAKE_GPU_TRACE=1 %run 2>&1 | FileCheck %s --check-prefix
// RUN: env %{says}=USUAL
// USUAL: a stack of 16{{[0-9][0-9][0-9]}} bytes
// RUN: env GANTRY_GPU_STACK_SIZE=64K %{says}=SET
// SET: a stack of 65536 bytes
// RUN: env GANTRY_GPU_STACK_SIZE=500K OMP_TARGET_OFFLOAD=mandatory not %run 2>&1 \
// RUN:   | FileCheck %s --check-prefix=HUGE
// HUGE: 512000 bytes of stack, so set GANTRY_GPU_STACK_SIZE lower: {{.*}}CUDA_ERROR_OUT_OF_MEMORY
// RUN: %{build} -DITERATE && env %{says}=NONE --implicit-check-not=cuCtxSetLimit
// NONE: cuLaunchKernel

#include "check.h"
#include "device.h"

static int fibonacci(int n) {
#ifdef ITERATE
  int last = 1, value = 0;
  for (int i = 0; i < n; i++) {
    value += last;
    last = value - last;
  }
  return value;
#else
  return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
#endif
}

int main(void) {
  require_device();
  int value = 12;
#pragma omp target map(tofrom : value)
  value = fibonacci(value);
  CHECK_EQ(value, 144);
}
