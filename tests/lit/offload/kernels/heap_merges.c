// Small blocks that have filled the heap, and are free again, make room for a large one.
// REQUIRES: gpu
// RUN: %build-offload && env GANTRY_GPU_HEAP_SIZE=2M %run
#include <stdlib.h>

#include "check.h"

int main(void) {
  int blocks = 0, large = 0;
#pragma omp target map(blocks, large)
  for (int round = 0; round < 3; round++) {
    void** last = NULL;
    for (void** block; (block = malloc(200 + 300 * round)) != NULL; last = block, blocks++)
      *block = last;
    while (last != NULL) {
      void** before = *last;
      free(last);
      last = before;
    }
    volatile char* one = malloc(1 << 20);
    large += one != NULL && (one[0] = 1);
    free((void*)one);
  }
  CHECK(blocks > 6000);
  CHECK_EQ(large, 3);
}
