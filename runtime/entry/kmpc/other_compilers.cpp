// Entry points that Clang never calls, but that libraries from Intel's compilers, such as MKL, do.
#include <omp.h>

#include <cstdint>

#include "abi/export.h"
#include "abi/location.h"
#include "entry/host_constructs.h"

namespace gantry::entry {

using Where = const abi::Location*;

GANTRY_API int32_t __kmpc_ok_to_fork(Where /*where*/) { return 1; }
GANTRY_API int32_t __kmpc_in_parallel(Where /*where*/) { return omp_in_parallel(); }
GANTRY_API int32_t __kmpc_bound_thread_num(Where /*where*/) { return omp_get_thread_num(); }
GANTRY_API int32_t __kmpc_bound_num_threads(Where /*where*/) { return omp_get_num_threads(); }

GANTRY_API int32_t __kmpc_global_num_threads(Where /*where*/) {
  team::current();
  return team::Thread::count();
}

// A region's clauses are used up when it starts.
GANTRY_API void __kmpc_pop_num_threads(Where /*where*/, int32_t /*thread*/) {}

GANTRY_API int32_t __kmpc_barrier_master_nowait(Where where, int32_t /*thread*/) {
  barrier(Wait::kRuntimeBarrier, where, GANTRY_CALLER);
  return omp_get_thread_num() == 0 ? 1 : 0;
}

// The first thread runs a block while the others still wait.
GANTRY_API int32_t __kmpc_barrier_master(Where where, int32_t /*thread*/) {
  barrier(Wait::kRuntimeBarrier, where, GANTRY_CALLER);
  if (omp_get_thread_num() == 0) return 1;
  barrier(Wait::kRuntimeBarrier, where, GANTRY_CALLER);
  return 0;
}

GANTRY_API void __kmpc_end_barrier_master(Where where, int32_t /*thread*/) {
  barrier(Wait::kRuntimeBarrier, where, GANTRY_CALLER);
}

// The compiled code copies the values, and then meets at a barrier of its own.
GANTRY_API void* __kmpc_copyprivate_light(Where where, int32_t /*thread*/, void* values) {
  team::Team& team = team::current().team();
  if (values != nullptr) team.copyprivate_source = values;
  barrier(Wait::kRuntimeBarrier, where, GANTRY_CALLER);
  return team.copyprivate_source;
}

// NOLINTBEGIN(bugprone-macro-parentheses): Type is a type.
#define GANTRY_LOCK(name, Type)                                                                   \
  GANTRY_API void __kmpc_init_##name(Where, int32_t, Type* lock) { omp_init_##name(lock); }       \
  GANTRY_API void __kmpc_init_##name##_with_hint(Where, int32_t, Type* lock, uintptr_t hint) {    \
    omp_init_##name##_with_hint(lock, static_cast<omp_sync_hint_t>(hint));                        \
  }                                                                                               \
  GANTRY_API void __kmpc_destroy_##name(Where, int32_t, Type* lock) { omp_destroy_##name(lock); } \
  GANTRY_API void __kmpc_set_##name(Where, int32_t, Type* lock) { omp_set_##name(lock); }         \
  GANTRY_API void __kmpc_unset_##name(Where, int32_t, Type* lock) { omp_unset_##name(lock); }     \
  GANTRY_API int __kmpc_test_##name(Where, int32_t, Type* lock) { return omp_test_##name(lock); }
// NOLINTEND(bugprone-macro-parentheses)

GANTRY_LOCK(lock, omp_lock_t)
GANTRY_LOCK(nest_lock, omp_nest_lock_t)

GANTRY_API void __kmpc_set_default_allocator(int32_t /*thread*/, omp_allocator_handle_t allocator) {
  omp_set_default_allocator(allocator);
}

GANTRY_API omp_allocator_handle_t __kmpc_get_default_allocator(int32_t /*thread*/) {
  return omp_get_default_allocator();
}

GANTRY_API int __kmpc_pause_resource(omp_pause_resource_t kind) {
  return omp_pause_resource(kind, omp_initial_device);
}

GANTRY_API void ompc_set_num_threads(int count) { omp_set_num_threads(count); }
GANTRY_API void ompc_set_dynamic(int is_on) { omp_set_dynamic(is_on); }
GANTRY_API void ompc_set_nested(int is_on) { omp_set_nested(is_on); }
GANTRY_API void ompc_set_max_active_levels(int levels) { omp_set_max_active_levels(levels); }
GANTRY_API void ompc_set_schedule(omp_sched_t kind, int chunk) { omp_set_schedule(kind, chunk); }
GANTRY_API int ompc_get_ancestor_thread_num(int level) {
  return omp_get_ancestor_thread_num(level);
}
GANTRY_API int ompc_get_team_size(int level) { return omp_get_team_size(level); }

}  // namespace gantry::entry
