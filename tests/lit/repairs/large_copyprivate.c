// copyprivate broadcasts an array of 8 KiB.
// RUN: %build-offload && %run
// RUN: %needs large_copyprivate sim -O2
#include <stdio.h>
int main(void) {
  int bad = 0;
#pragma omp target parallel num_threads(4) reduction(+ : bad)
  {
    double a[1024];
#pragma omp single copyprivate(a)
    for (int i = 0; i < 1024; i++) a[i] = i;
    bad += a[1023] != 1023;
  }
  printf("%d wrong\n", bad);
  return bad != 0;
}
