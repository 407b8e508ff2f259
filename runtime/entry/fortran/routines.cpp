// The routines that only the host has, as Fortran spells them: see abi/fortran_spellings.h.
#include <omp.h>

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "abi/export.h"
#include "abi/gcc.h"
#include "entry/fortran/strings.h"
// After GANTRY_API.
#include "abi/fortran_spellings.h"

namespace gantry::entry::fortran {
namespace {

using abi::fortran::narrow;
using Allocator = omp_allocator_handle_t;
using Space = omp_memspace_handle_t;

template <class Fill>
void widen(int count, int64_t* into, Fill fill) {
  std::vector<int> items(count);
  fill(items.data());
  std::ranges::copy(items, into);
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses): Type is a type.
#define GANTRY_LOCK_WITH_HINT(name, Type)                                                 \
  GANTRY_API void omp_init_##name##_with_hint_(Type* lock, const omp_sync_hint_t* hint) { \
    omp_init_##name##_with_hint(lock, *hint);                                             \
  }

// OpenMP 6.0's routines that find a memory space or an allocator for a set of devices.
#define GANTRY_FOR_DEVICES(name, Type)                                              \
  GANTRY_API Type omp_get_device_##name##_(const int* device, const Space* space) { \
    return omp_get_device_##name(*device, *space);                                  \
  }                                                                                 \
  GANTRY_API Type omp_get_devices_##name##_(const int* count, const int* devices,   \
                                            const Space* space) {                   \
    return omp_get_devices_##name(*count, devices, *space);                         \
  }
// NOLINTEND(bugprone-macro-parentheses)

GANTRY_NO_ARGUMENT(omp_get_default_allocator)
GANTRY_NO_ARGUMENT(omp_get_max_task_priority)
GANTRY_NO_ARGUMENT(omp_get_num_places)
GANTRY_NO_ARGUMENT(omp_get_partition_num_places)
GANTRY_NO_ARGUMENT(omp_get_place_num)
GANTRY_NO_ARGUMENT(omp_get_proc_bind)
GANTRY_NO_ARGUMENT(omp_get_supported_active_levels)

GANTRY_INTEGER(omp_display_env)
GANTRY_INTEGER(omp_get_place_num_procs)

GANTRY_BY_REFERENCE(omp_destroy_allocator, Allocator)
GANTRY_BY_REFERENCE(omp_get_devices_all_allocator, Space)
GANTRY_BY_REFERENCE(omp_get_devices_all_memspace, Space)
GANTRY_BY_REFERENCE(omp_get_memspace_num_resources, Space)
GANTRY_BY_REFERENCE(omp_pause_resource_all, omp_pause_resource_t)
GANTRY_BY_REFERENCE(omp_set_default_allocator, Allocator)

GANTRY_LOCK_WITH_HINT(lock, omp_lock_t)
GANTRY_LOCK_WITH_HINT(nest_lock, omp_nest_lock_t)

GANTRY_FOR_DEVICES(allocator, Allocator)
GANTRY_FOR_DEVICES(and_host_allocator, Allocator)
GANTRY_FOR_DEVICES(memspace, Space)
GANTRY_FOR_DEVICES(and_host_memspace, Space)

GANTRY_API Space omp_get_submemspace_(const Space* space, const int* count, const int* resources) {
  return omp_get_submemspace(*space, *count, resources);
}

GANTRY_API Allocator omp_init_allocator_8_(const Space* space, const int64_t* count,
                                           const omp_alloctrait_t* traits) {
  return omp_init_allocator(*space, narrow(*count), traits);
}

GANTRY_API void omp_set_schedule_(const omp_sched_t* kind, const int* chunk) {
  omp_set_schedule(*kind, *chunk);
}

GANTRY_API void omp_set_schedule_8_(const omp_sched_t* kind, const int64_t* chunk) {
  omp_set_schedule(*kind, narrow(*chunk));
}

GANTRY_API void omp_get_schedule_(omp_sched_t* kind, int* chunk) { omp_get_schedule(kind, chunk); }

GANTRY_API void omp_get_schedule_8_(omp_sched_t* kind, int64_t* chunk) {
  widen(1, chunk, [&](int* narrow_chunk) { omp_get_schedule(kind, narrow_chunk); });
}

GANTRY_API void omp_get_place_proc_ids_(const int* place, int* ids) {
  omp_get_place_proc_ids(*place, ids);
}

GANTRY_API void omp_get_place_proc_ids_8_(const int64_t* place, int64_t* ids) {
  widen(omp_get_place_num_procs(narrow(*place)), ids,
        [&](int* items) { omp_get_place_proc_ids(narrow(*place), items); });
}

GANTRY_API void omp_get_partition_place_nums_(int* places) { omp_get_partition_place_nums(places); }

GANTRY_API void omp_get_partition_place_nums_8_(int64_t* places) {
  widen(omp_get_partition_num_places(), places, omp_get_partition_place_nums);
}

GANTRY_API int omp_pause_resource_(const omp_pause_resource_t* kind, const int* device) {
  return omp_pause_resource(*kind, *device);
}

GANTRY_API int omp_control_tool_(const int* command, const int* modifier, void* argument) {
  return omp_control_tool(*command, *modifier, argument);
}

// The length of each character argument comes after all the arguments.

GANTRY_API void omp_set_affinity_format_(const char* format, size_t length) {
  omp_set_affinity_format(std::string(format, length).c_str());
}

GANTRY_API size_t omp_get_affinity_format_(char* buffer, size_t size) {
  return assign(buffer, size, omp_get_affinity_format);
}

GANTRY_API void omp_display_affinity_(const char* format, size_t length) {
  omp_display_affinity(std::string(format, length).c_str());
}

GANTRY_API size_t omp_capture_affinity_(char* buffer, const char* format, size_t size,
                                        size_t length) {
  return assign(buffer, size, [&](char* text, size_t room) {
    return omp_capture_affinity(text, room, std::string(format, length).c_str());
  });
}

// gfortran passes the numbers and handles of the remaining routines by value.

GANTRY_API void omp_fulfill_event_(omp_event_handle_t event) { omp_fulfill_event(event); }

GANTRY_API int omp_get_device_from_uid_(const char* uid, size_t length) {
  std::string text(uid, length);
  text.erase(text.find_last_not_of(' ') + 1);
  const int device = omp_get_device_from_uid(text.c_str());
  return device == omp_invalid_device ? abi::gcc::kInvalidDevice : device;
}

GANTRY_API void omp_get_uid_from_device_(const char** result, size_t* length, int device) {
  point_to(result, length, omp_get_uid_from_device(device));
}

GANTRY_API void omp_get_uid_from_device_8_(const char** result, size_t* length, int64_t device) {
  point_to(result, length, omp_get_uid_from_device(narrow(device)));
}

GANTRY_API void omp_get_interop_str_(const char** result, size_t* length, omp_interop_t interop,
                                     omp_interop_property_t property, int* code) {
  point_to(result, length, omp_get_interop_str(interop, property, code));
}

GANTRY_API void omp_get_interop_name_(const char** result, size_t* length, omp_interop_t interop,
                                      omp_interop_property_t property) {
  point_to(result, length, omp_get_interop_name(interop, property));
}

GANTRY_API void omp_get_interop_type_desc_(const char** result, size_t* length,
                                           omp_interop_t interop, omp_interop_property_t property) {
  point_to(result, length, omp_get_interop_type_desc(interop, property));
}

GANTRY_API void omp_get_interop_rc_desc_(const char** result, size_t* length, omp_interop_t interop,
                                         omp_interop_rc_t code) {
  point_to(result, length, omp_get_interop_rc_desc(interop, code));
}

}  // namespace gantry::entry::fortran
