// OpenMP's allocators. All take from the heap. Of the traits they keep alignment, pool_size and
// fallback.
#include <omp.h>

#include "abi/device_allocator.h"
#include "atomic.h"
#include "heap.h"
#include "icvs.h"

namespace gantry::device {
namespace {

using abi::device::Allocator;

/// The bytes in use of each pool. A block's tag is its pool's number and one.
uint64_t pools[Allocator::kPools];
uint32_t pools_made = 0;

/// The default allocators of tasks, whose control variables have room only for a place in this
/// table.
constexpr uint32_t kDefaults = 255;
uint64_t defaults[kDefaults];
constexpr uint32_t kInTable = 0x100;

uint32_t intern(uint64_t handle) {
  // One that the host has made counts as the default.
  if (!Allocator::is_handle(handle)) return handle < kInTable ? handle : omp_default_mem_alloc;
  for (uint32_t i = 0; i < kDefaults; ++i) {
    uint64_t seen = 0;
    if (atomic::replace<atomic::kDevice>(defaults[i], seen, handle) || seen == handle)
      return kInTable + i;
  }
  fail("kernels have made more than %u different allocators the default", kDefaults);
}

Allocator traits_of(omp_allocator_handle_t allocator) {
  const uint64_t handle = allocator == omp_null_allocator ? omp_get_default_allocator() : allocator;
  return Allocator::is_handle(handle) ? Allocator::of(handle) : Allocator();
}

size_t alignment_of(Allocator traits, size_t least) {
  return max(size_t{1} << traits.alignment_log, least);
}

void* try_in_pool(Allocator traits, size_t bytes, size_t alignment) {
  if (traits.pool_bytes == 0) return heap::try_allocate(bytes, alignment);
  if (bytes > traits.pool_bytes) return nullptr;
  const bool fits =
      atomic::add<atomic::kDevice>(pools[traits.pool], bytes) + bytes <= traits.pool_bytes;
  void* memory = fits ? heap::try_allocate(bytes, alignment) : nullptr;
  if (memory != nullptr) heap::set_tag(memory, traits.pool + 1);
  if (memory == nullptr) atomic::add<atomic::kDevice>(pools[traits.pool], -bytes);
  return memory;
}

void leave_pool(void* memory) {
  const heap::Tagged block = memory != nullptr ? heap::take_tag(memory) : heap::Tagged{};
  if (block.tag != 0) atomic::add<atomic::kDevice>(pools[block.tag - 1], -uint64_t{block.bytes});
}

}  // namespace

GANTRY_API omp_allocator_handle_t omp_init_allocator(omp_memspace_handle_t /*space*/, int count,
                                                     const omp_alloctrait_t traits[]) {
  Allocator made;
  for (int i = 0; i < count; ++i) {
    if (!made.set(traits[i].key, traits[i].value)) return omp_null_allocator;
  }
  if (made.pool_bytes != 0)
    made.pool = atomic::add<atomic::kDevice>(pools_made, 1) % Allocator::kPools;
  return static_cast<omp_allocator_handle_t>(made.handle());
}

GANTRY_API void omp_destroy_allocator(omp_allocator_handle_t /*allocator*/) {}

GANTRY_API void omp_set_default_allocator(omp_allocator_handle_t allocator) {
  change_icvs([&](Icvs& icvs) { icvs.allocator = intern(allocator); });
}

GANTRY_API omp_allocator_handle_t omp_get_default_allocator() {
  const uintptr_t handle = current_icvs().allocator;
  if (handle >= kInTable) return static_cast<omp_allocator_handle_t>(defaults[handle - kInTable]);
  return handle == 0 ? omp_default_mem_alloc : static_cast<omp_allocator_handle_t>(handle);
}

GANTRY_API void* omp_aligned_alloc(size_t alignment, size_t bytes,
                                   omp_allocator_handle_t allocator) {
  if (bytes == 0 || __builtin_popcountl(alignment) != 1) return nullptr;
  const Allocator traits = traits_of(allocator);
  alignment = alignment_of(traits, alignment);
  if (void* memory = try_in_pool(traits, bytes, alignment)) return memory;
  if (traits.fallback == Allocator::kAbort)
    fail("an allocator with abort_fb lacks %u bytes", bytes);
  const bool has_other_memory =
      traits.fallback == Allocator::kDefaultMemory && traits.pool_bytes != 0;
  return has_other_memory ? heap::try_allocate(bytes, alignment) : nullptr;
}

GANTRY_API void* omp_aligned_calloc(size_t alignment, size_t count, size_t size,
                                    omp_allocator_handle_t allocator) {
  size_t bytes = 0;
  if (__builtin_mul_overflow(count, size, &bytes)) bytes = SIZE_MAX;
  void* memory = omp_aligned_alloc(alignment, bytes, allocator);
  return memory == nullptr ? nullptr : __builtin_memset(memory, 0, bytes);
}

GANTRY_API void* omp_alloc(size_t bytes, omp_allocator_handle_t allocator) {
  return omp_aligned_alloc(1, bytes, allocator);
}

GANTRY_API void* omp_calloc(size_t count, size_t size, omp_allocator_handle_t allocator) {
  return omp_aligned_calloc(1, count, size, allocator);
}

GANTRY_API void omp_free(void* memory, omp_allocator_handle_t /*allocator*/) {
  leave_pool(memory);
  heap::free(memory);
}

GANTRY_API void* omp_realloc(void* old, size_t bytes, omp_allocator_handle_t allocator,
                             omp_allocator_handle_t /*old_allocator*/) {
  // The null allocator means the old one here, whose alignment the old address has too.
  constexpr size_t kPage = 4096;
  const auto address = reinterpret_cast<uintptr_t>(old);
  const bool is_same = allocator == omp_null_allocator && old != nullptr;
  void* memory = omp_aligned_alloc(is_same ? min(address & -address, kPage) : 1, bytes, allocator);
  if (memory == nullptr && bytes != 0) return nullptr;
  leave_pool(old);
  return heap::move(memory, old, bytes);
}

// For the allocate directive and clause, whose code never checks the result.

GANTRY_API void* __kmpc_aligned_alloc(int32_t /*thread*/, size_t alignment, size_t bytes,
                                      omp_allocator_handle_t allocator) {
  return heap::allocate(bytes, "an allocate directive or clause",
                        alignment_of(traits_of(allocator), alignment));
}

// Clang does not pass the alignment of the variable's type, but it divides the size.
GANTRY_API void* __kmpc_alloc(int32_t thread, size_t bytes, omp_allocator_handle_t allocator) {
  constexpr size_t kWidestType = 256;
  return __kmpc_aligned_alloc(thread, min(bytes & -bytes, kWidestType), bytes, allocator);
}

GANTRY_API void __kmpc_free(int32_t /*thread*/, void* memory,
                            omp_allocator_handle_t /*allocator*/) {
  heap::free(memory);
}

GANTRY_API omp_allocator_handle_t __kmpc_init_allocator(int32_t /*thread*/,
                                                        omp_memspace_handle_t space, int32_t count,
                                                        const omp_alloctrait_t* traits) {
  return omp_init_allocator(space, count, traits);
}

GANTRY_API void __kmpc_destroy_allocator(int32_t /*thread*/, omp_allocator_handle_t /*allocator*/) {
}

}  // namespace gantry::device
