// Each thread has its own private copy of a variable that an allocate clause names.
// RUN: %build-offload && %run
// RUN: %needs allocated_variables sim -O0
#include <omp.h>
#include <stdio.h>
int main(void) {
  int bad = 0, mine = 0;
#pragma omp target parallel num_threads(4) map(bad) private(mine) \
    uses_allocators(omp_low_lat_mem_alloc) allocate(omp_low_lat_mem_alloc : mine)
  {
    mine = omp_get_thread_num();
#pragma omp barrier
    if (*(volatile int*)&mine != omp_get_thread_num()) {
#pragma omp atomic
      bad++;
    }
  }
  printf("%d threads lost their copy\n", bad);
  return bad != 0;
}
