// An allocator from uses_allocators with an alignment trait gives aligned blocks.
// RUN: %build-offload && %run
// RUN: %needs allocators_of_a_region sim -O2
#include <omp.h>
#include <stdint.h>
#include <stdio.h>
int main(void) {
  const omp_alloctrait_t traits[1] = {{omp_atk_alignment, 256}};
  omp_allocator_handle_t a = omp_null_allocator;
  int off = -1;
#pragma omp target map(from : off) uses_allocators(traits(traits) : a)
  {
    void* p = omp_alloc(40, a);
    off = (uintptr_t)p % 256;
    omp_free(p, a);
  }
  printf("offset %d, expected 0\n", off);
  return off != 0;
}
