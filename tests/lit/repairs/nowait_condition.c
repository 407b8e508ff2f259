// A target region with nowait(0) (OpenMP 6.0) is finished when the construct ends.
// RUN: %build-offload -fopenmp-version=60 && %run
// RUN: %needs nowait_condition cpu -O2 -fopenmp-version=60
#include <stdio.h>
int main(int argc, char** argv) {
  int x = 0, deferred = argc > 5;
#pragma omp target nowait(deferred) map(tofrom : x)
  {
    for (volatile int i = 0; i < 3000000; i++) {
    }
    x = 1;
  }
  int seen = *(volatile int*)&x;
#pragma omp taskwait
  printf("got %d, expected 1\n", seen);
  return seen != 1;
}
