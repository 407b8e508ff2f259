// The routines that make allocators and allocate from them.
#include <omp.h>

#include <bit>

#include "abi/export.h"
#include "base/allocator_traits.h"
#include "base/diagnostics.h"
#include "memory/allocator.h"
#include "team/current.h"

using namespace gantry;

static_assert(omp_default_mem_space == base::kDefaultSpace);
static_assert(omp_thread_mem_alloc == base::kThreadAllocator);
static_assert(omp_atk_part_size == static_cast<int>(base::TraitKey::kPartSize));
static_assert(omp_atv_memspace == static_cast<int>(base::TraitValue::kMemorySpace));

namespace {

void* allocate(omp_allocator_handle_t allocator, memory::Request request) {
  if (!std::has_single_bit(request.alignment)) {
    base::warn(
        "cannot allocate %zu bytes with alignment %zu, which is not a power of two; "
        "returning a null pointer",
        request.size, request.alignment);
    return nullptr;
  }
  return memory::allocate(allocator != omp_null_allocator ? allocator : omp_get_default_allocator(),
                          request);
}

bool names_missing_device(const omp_alloctrait_t& trait) {
  if (trait.key != omp_atk_pin_device && trait.key != omp_atk_preferred_device) return false;
  return trait.value != base::kDefaultTraitValue &&
         trait.value > static_cast<uintptr_t>(omp_get_num_devices());
}

}  // namespace

GANTRY_API omp_allocator_handle_t omp_init_allocator(omp_memspace_handle_t space, int count,
                                                     const omp_alloctrait_t traits[]) {
  if (count < 0 || (count > 0 && traits == nullptr)) return omp_null_allocator;
  base::AllocatorTraits chosen;
  for (int i = 0; i < count; ++i) {
    if (!base::set_trait(chosen, traits[i].key, traits[i].value) ||
        names_missing_device(traits[i])) {
      return omp_null_allocator;
    }
  }
  return static_cast<omp_allocator_handle_t>(memory::create_allocator(space, chosen));
}

GANTRY_API void omp_destroy_allocator(omp_allocator_handle_t allocator) {
  memory::destroy_allocator(allocator);
}

GANTRY_API void omp_set_default_allocator(omp_allocator_handle_t allocator) {
  team::icvs().default_allocator =
      allocator != omp_null_allocator ? allocator : omp_default_mem_alloc;
}

GANTRY_API omp_allocator_handle_t omp_get_default_allocator() {
  return static_cast<omp_allocator_handle_t>(team::icvs().default_allocator);
}

GANTRY_API void* omp_alloc(size_t size, omp_allocator_handle_t allocator) {
  return allocate(allocator, {.size = size});
}

GANTRY_API void* omp_aligned_alloc(size_t alignment, size_t size,
                                   omp_allocator_handle_t allocator) {
  return allocate(allocator, {.size = size, .alignment = alignment});
}

GANTRY_API void* omp_calloc(size_t count, size_t size, omp_allocator_handle_t allocator) {
  return allocate(allocator, {.size = memory::array_size(count, size), .zeroed = true});
}

GANTRY_API void* omp_aligned_calloc(size_t alignment, size_t count, size_t size,
                                    omp_allocator_handle_t allocator) {
  return allocate(
      allocator, {.size = memory::array_size(count, size), .alignment = alignment, .zeroed = true});
}

GANTRY_API void* omp_realloc(void* block, size_t size, omp_allocator_handle_t allocator,
                             omp_allocator_handle_t /*old_allocator*/) {
  if (block == nullptr) return allocate(allocator, {.size = size});
  if (size > 0) return memory::reallocate(block, allocator, size);
  memory::release(block);
  return nullptr;
}

GANTRY_API void omp_free(void* block, omp_allocator_handle_t /*allocator*/) {
  memory::release(block);
}
