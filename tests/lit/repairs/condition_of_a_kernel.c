// A kernel whose `if` has no modifier is lean. Where the clause says so, a region has one thread.
// REQUIRES: cpu-device
// RUN: %cc -fopenmp --offload-arch=sim -O2 %s -o %t && env GANTRY_DEVICES=sim %timeout %t
// RUN: %gantry inspect %t | FileCheck %s
// RUN: env GANTRY_SKIP_REPAIRS=condition_of_a_kernel %cc -fopenmp --offload-arch=sim -O2 %s -o %t
// RUN: %gantry inspect %t | not grep ': lean'
#include <omp.h>

int most_threads(int offloads, int forks) {
  int most = 0;
  // CHECK-DAG: form: line [[@LINE+1]]: general, because it has an if clause
#pragma omp target teams distribute parallel for if (target : offloads) if (parallel : forks) \
    reduction(max : most)
  for (int i = 0; i < 1000; i++) most = omp_get_num_threads();
  return most;
}

int threads_if(int is_large) {
  int most = 0;
  // CHECK-DAG: form: line [[@LINE+1]]: lean
#pragma omp target teams distribute parallel for simd if (is_large) reduction(max : most)
  for (int i = 0; i < 1000; i++) most = omp_get_num_threads();
  return most;
}

int main(void) {
  return most_threads(1, 0) != 1 || most_threads(1, 1) == 1 || threads_if(0) != 1 ||
         threads_if(1) == 1;
}
