// The routines that the host and a GPU both have, as Fortran spells those with no `bind(c)`: with
// an underscore, and taking their arguments by reference. gfortran adds `_8` for 64-bit integers
// and logicals.
//
// It is freestanding, and defines them: one file of each runtime includes it, after GANTRY_API.
#pragma once

#include <omp.h>
#include <stdint.h>

namespace gantry::abi::fortran {

/// Keeps the sign and whether it is zero, so it serves logicals too.
constexpr int narrow(int64_t value) {
  if (value < INT32_MIN) return INT32_MIN;
  return value > INT32_MAX ? INT32_MAX : static_cast<int>(value);
}

// NOLINTBEGIN(bugprone-macro-parentheses, misc-definitions-in-headers): Type is a type.
#define GANTRY_NO_ARGUMENT(name) \
  GANTRY_API decltype(name()) name##_() { return name(); }

#define GANTRY_BY_REFERENCE(name, Type) \
  GANTRY_API decltype(name(Type{})) name##_(const Type* value) { return name(*value); }

#define GANTRY_INTEGER(name)     \
  GANTRY_BY_REFERENCE(name, int) \
  GANTRY_API decltype(name(0)) name##_8_(const int64_t* value) { return name(narrow(*value)); }

#define GANTRY_LOCK(name, Type)                                                   \
  GANTRY_API void omp_init_##name##_(Type* lock) { omp_init_##name(lock); }       \
  GANTRY_API void omp_destroy_##name##_(Type* lock) { omp_destroy_##name(lock); } \
  GANTRY_API void omp_set_##name##_(Type* lock) { omp_set_##name(lock); }         \
  GANTRY_API void omp_unset_##name##_(Type* lock) { omp_unset_##name(lock); }     \
  GANTRY_API int omp_test_##name##_(Type* lock) { return omp_test_##name(lock); }

GANTRY_NO_ARGUMENT(omp_get_active_level)
GANTRY_NO_ARGUMENT(omp_get_cancellation)
GANTRY_NO_ARGUMENT(omp_get_default_device)
GANTRY_NO_ARGUMENT(omp_get_device_num)
GANTRY_NO_ARGUMENT(omp_get_dynamic)
GANTRY_NO_ARGUMENT(omp_get_initial_device)
GANTRY_NO_ARGUMENT(omp_get_level)
GANTRY_NO_ARGUMENT(omp_get_max_active_levels)
GANTRY_NO_ARGUMENT(omp_get_max_teams)
GANTRY_NO_ARGUMENT(omp_get_max_threads)
GANTRY_NO_ARGUMENT(omp_get_nested)
GANTRY_NO_ARGUMENT(omp_get_num_devices)
GANTRY_NO_ARGUMENT(omp_get_num_procs)
GANTRY_NO_ARGUMENT(omp_get_num_teams)
GANTRY_NO_ARGUMENT(omp_get_num_threads)
GANTRY_NO_ARGUMENT(omp_get_team_num)
GANTRY_NO_ARGUMENT(omp_get_teams_thread_limit)
GANTRY_NO_ARGUMENT(omp_get_thread_limit)
GANTRY_NO_ARGUMENT(omp_get_thread_num)
GANTRY_NO_ARGUMENT(omp_get_wtick)
GANTRY_NO_ARGUMENT(omp_get_wtime)
GANTRY_NO_ARGUMENT(omp_in_explicit_task)
GANTRY_NO_ARGUMENT(omp_in_final)
GANTRY_NO_ARGUMENT(omp_in_parallel)
GANTRY_NO_ARGUMENT(omp_is_initial_device)

GANTRY_INTEGER(omp_get_ancestor_thread_num)
GANTRY_INTEGER(omp_get_team_size)
GANTRY_INTEGER(omp_set_default_device)
GANTRY_INTEGER(omp_set_dynamic)
GANTRY_INTEGER(omp_set_max_active_levels)
GANTRY_INTEGER(omp_set_nested)
GANTRY_INTEGER(omp_set_num_teams)
GANTRY_INTEGER(omp_set_num_threads)
GANTRY_INTEGER(omp_set_teams_thread_limit)

GANTRY_LOCK(lock, omp_lock_t)
GANTRY_LOCK(nest_lock, omp_nest_lock_t)

GANTRY_API omp_allocator_handle_t omp_init_allocator_(const omp_memspace_handle_t* space,
                                                      const int* count,
                                                      const omp_alloctrait_t* traits) {
  return omp_init_allocator(*space, *count, traits);
}
// NOLINTEND(bugprone-macro-parentheses, misc-definitions-in-headers)

}  // namespace gantry::abi::fortran
