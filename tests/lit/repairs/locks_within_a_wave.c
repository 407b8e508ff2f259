// The lanes of one wave may contend for a lock, through any of the routines.
// RUN: %build-offload && %run
// RUN: %needs locks_within_a_wave sim-amd -O2
#include <omp.h>

#include "check.h"

__attribute__((noinline)) static void add_under(omp_lock_t* lock, int* total) {
  omp_set_lock(lock);
  ++*total;
  omp_unset_lock(lock);
}

int main(void) {
  int set = 0, tested = 0, called = 0;
#pragma omp target map(set, tested, called)
  {
    omp_lock_t lock;
    omp_init_lock(&lock);
#pragma omp parallel for num_threads(64)
    for (int i = 0; i < 100; i++) {
      omp_set_lock(&lock);
      set++;
      omp_unset_lock(&lock);
      while (!omp_test_lock(&lock)) continue;
      tested++;
      omp_unset_lock(&lock);
      if (i % 2 == 0) add_under(&lock, &called);
    }
    omp_destroy_lock(&lock);
  }
  CHECK_EQ(set, 100);
  CHECK_EQ(tested, 100);
  CHECK_EQ(called, 50);
}
