// What GCC calls for the allocate directive and clause, and gfortran for the allocators construct.
#include <omp.h>

#include <unordered_set>

#include "abi/export.h"
#include "base/lock.h"
#include "entry/host_constructs.h"

namespace gantry::entry::gomp {
namespace {

/// Fortran's allocatable variables that came from an allocator, and not from malloc.
struct Allocatables {
  base::Lock lock;
  std::unordered_set<void*> blocks;
};

Allocatables& allocatables() {
  [[clang::no_destroy]] static Allocatables all;
  return all;
}

}  // namespace

GANTRY_API void* GOMP_alloc(size_t alignment, size_t size, omp_allocator_handle_t allocator) {
  return allocate_variable(alignment, size, allocator);
}

GANTRY_API void GOMP_free(void* block, omp_allocator_handle_t allocator) {
  omp_free(block, allocator);
}

GANTRY_API void GOMP_add_alloc(void* block) {
  const std::scoped_lock guard(allocatables().lock);
  if (block != nullptr) allocatables().blocks.insert(block);
}

// The program asks just before it frees or moves the block, so this also forgets it.
GANTRY_API bool GOMP_is_alloc(void* block) {
  const std::scoped_lock guard(allocatables().lock);
  return allocatables().blocks.erase(block) > 0;
}

}  // namespace gantry::entry::gomp
