// An array of run-time length may be larger than a GPU's stack.
// RUN: %build-offload && %run
// RUN: %needs large_arrays sim-amd -O2
#include "check.h"

int main(int count, char** words) {
  const int length = 20000 * count;
  int sum = 0;
#pragma omp target teams distribute parallel for num_teams(2) thread_limit(4) reduction(+ : sum)
  for (int i = 0; i < 16; i++) {
    volatile int values[length + i];
    values[0] = values[length + i - 1] = i;
    sum += values[0] + values[length + i - 1];
  }
  CHECK_EQ(sum, 240);
}
