// One thread initialises a local static.
// RUN: %build-offload && %run
// RUN: %needs local_statics sim -O0
#include "check.h"

#pragma omp begin declare target
static int made = 0;

static int make() {
  for (int i = 0; i < 100; ++i) __atomic_load_n(&made, __ATOMIC_RELAXED);  // Lets others run.
  return __atomic_add_fetch(&made, 1, __ATOMIC_RELAXED);
}

static int only() {
  static const int value = make();
  return value;
}
#pragma omp end declare target

int main() {
  int sum = 0;
#pragma omp target parallel for num_threads(8) reduction(+ : sum)
  for (int i = 0; i < 8; ++i) sum += only();
  CHECK_EQ(sum, 8);
}
