// With -g, a thread sees after a barrier what another has written to a mapped variable.
// RUN: %build-offload -g && %run
// RUN: %needs restrict_in_debug_wrappers sim -O2 -g
#include <omp.h>

#include "check.h"

int main(void) {
  int value = 1, seen[32];
#pragma omp target parallel num_threads(32) map(value) map(from : seen)
  {
    const int before = value;
#pragma omp barrier
    if (omp_get_thread_num() == 0) value = 2;
#pragma omp barrier
    seen[omp_get_thread_num()] = 10 * before + value;
  }
  CHECK_EQ(seen[0], 12);
  CHECK_EQ(seen[1], 12);
}
