// A task inside a target region must use the device copy of a file-scope array that the region
// maps.
// RUN: %build-offload && %run
// RUN: %needs globals_in_tasks cpu -O2
#include <stdio.h>

int cells[4] = {1, 2, 3, 4};

int main(void) {
#pragma omp target map(tofrom : cells)
  {
#pragma omp task
    cells[2] += 10;
#pragma omp taskwait
  }
  printf("cells[2] = %d, want 13\n", cells[2]);
  return cells[2] != 13;
}
