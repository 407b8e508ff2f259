// A kernel gets the stack that its alloca needs, though a cubin does not state it.
// RUN: %build-offload && %run
// RUN: %if cuda-toolkit %{ %needs unstated_stack sm_90 -O2 %}
#include "check.h"

__attribute__((noinline)) static int pick(int count, int seed) {
  volatile int* values = __builtin_alloca(count * sizeof(int));
  for (int i = 0; i < count; i++) values[i] = i * seed;
  return values[count - 1];
}

int main(int count, char** words) {
  int picked[64];
#pragma omp target teams distribute parallel for map(from : picked)
  for (int i = 0; i < 64; i++) picked[i] = pick(2000 + count, i);
  CHECK_EQ(picked[5], 10000);
}
