// An allocator made in a region with pool_size and null_fb returns null past its pool.
// RUN: %build-offload && %run
#include <omp.h>
#include <stdio.h>
#pragma omp requires dynamic_allocators
int main(void) {
  int null = 0;
#pragma omp target map(from : null)
  {
    omp_alloctrait_t traits[] = {{omp_atk_pool_size, 1024}, {omp_atk_fallback, omp_atv_null_fb}};
    omp_allocator_handle_t a = omp_init_allocator(omp_default_mem_space, 2, traits);
    void* p = omp_alloc(4096, a);
    null = p == 0;
    omp_free(p, a);
    omp_destroy_allocator(a);
  }
  printf("null: %d, expected 1\n", null);
  return !null;
}
