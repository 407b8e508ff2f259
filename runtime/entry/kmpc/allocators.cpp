// What Clang calls for the allocate directive and clause, uses_allocators and depobj.
#include <omp.h>

#include <cstdint>

#include "abi/export.h"
#include "base/diagnostics.h"
#include "entry/host_constructs.h"

using namespace gantry;
using entry::allocate_variable;

GANTRY_API void* __kmpc_alloc(int32_t /*thread*/, size_t size, omp_allocator_handle_t allocator) {
  return allocate_variable(1, size, allocator);
}

GANTRY_API void* __kmpc_aligned_alloc(int32_t /*thread*/, size_t alignment, size_t size,
                                      omp_allocator_handle_t allocator) {
  return allocate_variable(alignment, size, allocator);
}

GANTRY_API void* __kmpc_calloc(int32_t /*thread*/, size_t count, size_t size,
                               omp_allocator_handle_t allocator) {
  return omp_calloc(count, size, allocator);
}

GANTRY_API void* __kmpc_realloc(int32_t /*thread*/, void* block, size_t size,
                                omp_allocator_handle_t allocator,
                                omp_allocator_handle_t old_allocator) {
  return omp_realloc(block, size, allocator, old_allocator);
}

GANTRY_API void __kmpc_free(int32_t /*thread*/, void* block, omp_allocator_handle_t allocator) {
  omp_free(block, allocator);
}

GANTRY_API omp_allocator_handle_t __kmpc_init_allocator(int32_t /*thread*/,
                                                        omp_memspace_handle_t space, int32_t count,
                                                        const omp_alloctrait_t* traits) {
  const omp_allocator_handle_t allocator = omp_init_allocator(space, count, traits);
  if (allocator == omp_null_allocator) {
    base::warn(
        "a uses_allocators clause has traits that are not valid; using the default allocator");
  }
  return allocator;
}

GANTRY_API void __kmpc_destroy_allocator(int32_t /*thread*/, omp_allocator_handle_t allocator) {
  omp_destroy_allocator(allocator);
}
