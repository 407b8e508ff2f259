// An atomic through a pointer works on a thread's stack as in global memory.
// RUN: %build-offload && %run
// RUN: %needs atomics_on_the_stack sim -O2
#include "check.h"

__attribute__((noinline)) static void update(int* count, double* sum, long* highest, int value) {
#pragma omp atomic
  ++*count;
#pragma omp atomic
  *sum += value;
#pragma omp atomic compare
  if (*highest < value) {
    *highest = value;
  }
}

int main(void) {
  int count = 0, wrong = 0;
  double sum = 0;
  long highest = 0;
#pragma omp target teams distribute parallel for map(count, sum, highest) reduction(+ : wrong)
  for (int i = 0; i < 64; i++) {
    int own_count = 0;
    double own_sum = 1;
    long own_highest = 7;
    update(&own_count, &own_sum, &own_highest, i);
    update(&count, &sum, &highest, i);
    wrong += own_count != 1 || own_sum != 1 + i || own_highest != (i < 7 ? 7 : i);
  }
  CHECK_EQ(wrong, 0);
  CHECK_EQ(count, 64);
  CHECK_EQ(sum, 2016);
  CHECK_EQ(highest, 63);
}
