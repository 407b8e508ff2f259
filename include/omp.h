/* Gantry's OpenMP API: version 5.2 and part of 6.0. SPDX-License-Identifier: MIT
 *
 * Values, sizes and type tags are those of programs built against LLVM's runtime, so objects from
 * either header mix. Valid from C89 on, which is why no comment here is a line comment. */
#ifndef __GANTRY_OMP_H
#define __GANTRY_OMP_H

#include <stddef.h>
#include <stdint.h>

/* Programs that were written for LLVM's header count on this one too. */
#ifdef __has_include
#if __has_include(<stdlib.h>)
#include <stdlib.h>
#endif
#endif

/* Handles are pointer-wide enumerations. Before C++11, their largest enumerator sets the width. */
#if defined(__cplusplus) && __cplusplus >= 201103L
#define __GANTRY_WIDE : omp_uintptr_t
#else
#define __GANTRY_WIDE
#endif

#ifdef __cplusplus
#define __GANTRY_OPTIONAL = omp_null_allocator
extern "C" {
#else
#define __GANTRY_OPTIONAL
#endif

typedef intptr_t omp_intptr_t;
typedef uintptr_t omp_uintptr_t;

/* Threads and nesting */

void omp_set_num_threads(int __count);
int omp_get_num_threads(void);
int omp_get_max_threads(void);
int omp_get_thread_num(void);
int omp_get_thread_limit(void);
int omp_get_num_procs(void);
int omp_in_parallel(void);
void omp_set_dynamic(int __enabled);
int omp_get_dynamic(void);
int omp_get_cancellation(void);
int omp_get_level(void);
int omp_get_active_level(void);
int omp_get_ancestor_thread_num(int __level);
int omp_get_team_size(int __level);
void omp_set_max_active_levels(int __levels);
int omp_get_max_active_levels(void);
int omp_get_supported_active_levels(void);
void omp_set_nested(int __enabled); /* Deprecated by OpenMP 5.0. */
int omp_get_nested(void);           /* Deprecated by OpenMP 5.0. */

/* The schedule of schedule(runtime) loops */

__extension__ typedef enum omp_sched_t {
  omp_sched_static = 1,
  omp_sched_dynamic = 2,
  omp_sched_guided = 3,
  omp_sched_auto = 4,
  omp_sched_monotonic = 0x80000000U /* A modifier: combine it with a kind. */
} omp_sched_t;

void omp_set_schedule(omp_sched_t __kind, int __chunk);
void omp_get_schedule(omp_sched_t* __kind, int* __chunk);

/* Teams */

int omp_get_num_teams(void);
int omp_get_team_num(void);
void omp_set_num_teams(int __count);
int omp_get_max_teams(void);
void omp_set_teams_thread_limit(int __limit);
int omp_get_teams_thread_limit(void);

/* Tasks */

typedef void* omp_depend_t;

__extension__ typedef enum omp_event_handle_t {
  __omp_event_handle_max = __UINTPTR_MAX__
} omp_event_handle_t;

int omp_in_final(void);
int omp_in_explicit_task(void);
int omp_get_max_task_priority(void);
void omp_fulfill_event(omp_event_handle_t __event);

/* Places and binding */

typedef enum omp_proc_bind_t {
  omp_proc_bind_false = 0,
  omp_proc_bind_true = 1,
  omp_proc_bind_primary = 2,
  omp_proc_bind_close = 3,
  omp_proc_bind_spread = 4,
  omp_proc_bind_master = omp_proc_bind_primary /* Deprecated by OpenMP 5.1. */
} omp_proc_bind_t;

omp_proc_bind_t omp_get_proc_bind(void);
int omp_get_num_places(void);
int omp_get_place_num(void);
int omp_get_place_num_procs(int __place);
void omp_get_place_proc_ids(int __place, int* __ids);
int omp_get_partition_num_places(void);
void omp_get_partition_place_nums(int* __places);

/* In LLVM's runtime the plain symbols of these four take Fortran strings. */
void omp_set_affinity_format(const char* __format) __asm__("ompc_set_affinity_format");
size_t omp_get_affinity_format(char* __buffer, size_t __size) __asm__("ompc_get_affinity_format");
void omp_display_affinity(const char* __format) __asm__("ompc_display_affinity");
size_t omp_capture_affinity(char* __buffer, size_t __size,
                            const char* __format) __asm__("ompc_capture_affinity");

/* Locks */

typedef struct omp_lock_t {
  void* __state;
} omp_lock_t;

typedef struct omp_nest_lock_t {
  void* __state;
} omp_nest_lock_t;

typedef enum omp_sync_hint_t {
  omp_sync_hint_none = 0,
  omp_sync_hint_uncontended = 1,
  omp_sync_hint_contended = 2,
  omp_sync_hint_nonspeculative = 4,
  omp_sync_hint_speculative = 8,
  /* Deprecated by OpenMP 5.0, like omp_lock_hint_t. */
  omp_lock_hint_none = 0,
  omp_lock_hint_uncontended = 1,
  omp_lock_hint_contended = 2,
  omp_lock_hint_nonspeculative = 4,
  omp_lock_hint_speculative = 8,
  /* Keeps other vendors' hints within the range of the type. */
  __omp_sync_hint_max = 0x7fffffff
} omp_sync_hint_t;

typedef omp_sync_hint_t omp_lock_hint_t;

void omp_init_lock(omp_lock_t* __lock);
void omp_init_lock_with_hint(omp_lock_t* __lock, omp_sync_hint_t __hint);
void omp_destroy_lock(omp_lock_t* __lock);
void omp_set_lock(omp_lock_t* __lock);
void omp_unset_lock(omp_lock_t* __lock);
int omp_test_lock(omp_lock_t* __lock);

void omp_init_nest_lock(omp_nest_lock_t* __lock);
void omp_init_nest_lock_with_hint(omp_nest_lock_t* __lock, omp_sync_hint_t __hint);
void omp_destroy_nest_lock(omp_nest_lock_t* __lock);
void omp_set_nest_lock(omp_nest_lock_t* __lock);
void omp_unset_nest_lock(omp_nest_lock_t* __lock);
int omp_test_nest_lock(omp_nest_lock_t* __lock);

/* Wall-clock time, in seconds */

double omp_get_wtime(void);
double omp_get_wtick(void);

/* Devices */

#define omp_initial_device (-1)
#define omp_invalid_device (-2)

int omp_get_num_devices(void);
int omp_get_device_num(void);
int omp_get_initial_device(void);
void omp_set_default_device(int __device);
int omp_get_default_device(void);
int omp_get_device_from_uid(const char* __uid);
const char* omp_get_uid_from_device(int __device);
int omp_is_initial_device(void);

/* A direct call is a constant, so each side drops the other's branch. The routine's address is
 * still that of the library's function. */
#if defined(__clang__) && defined(_OPENMP) && _OPENMP >= 201811
#pragma omp begin declare variant match(device = {kind(nohost)})
static __inline__ int omp_is_initial_device(void) { return 0; }
#pragma omp end declare variant
#pragma omp begin declare variant match(device = {kind(host)})
static __inline__ int omp_is_initial_device(void) { return 1; }
#pragma omp end declare variant
#endif

/* Device memory */

void* omp_target_alloc(size_t __size, int __device);
void omp_target_free(void* __device_ptr, int __device);
int omp_target_is_present(const void* __host_ptr, int __device);
int omp_target_is_accessible(const void* __host_ptr, size_t __size, int __device);
void* omp_get_mapped_ptr(const void* __host_ptr, int __device);
int omp_target_associate_ptr(const void* __host_ptr, const void* __device_ptr, size_t __size,
                             size_t __device_offset, int __device);
int omp_target_disassociate_ptr(const void* __host_ptr, int __device);

int omp_target_memcpy(void* __to, const void* __from, size_t __size, size_t __to_offset,
                      size_t __from_offset, int __to_device, int __from_device);
int omp_target_memcpy_async(void* __to, const void* __from, size_t __size, size_t __to_offset,
                            size_t __from_offset, int __to_device, int __from_device,
                            int __depend_count, omp_depend_t* __depends);
int omp_target_memcpy_rect(void* __to, const void* __from, size_t __element_size, int __rank,
                           const size_t* __volume, const size_t* __to_offsets,
                           const size_t* __from_offsets, const size_t* __to_dimensions,
                           const size_t* __from_dimensions, int __to_device, int __from_device);
int omp_target_memcpy_rect_async(void* __to, const void* __from, size_t __element_size, int __rank,
                                 const size_t* __volume, const size_t* __to_offsets,
                                 const size_t* __from_offsets, const size_t* __to_dimensions,
                                 const size_t* __from_dimensions, int __to_device,
                                 int __from_device, int __depend_count, omp_depend_t* __depends);
void* omp_target_memset(void* __device_ptr, int __byte, size_t __size, int __device);
void* omp_target_memset_async(void* __device_ptr, int __byte, size_t __size, int __device,
                              int __depend_count, omp_depend_t* __depends);

/* Interoperability with a device's own programming interface */

typedef void* omp_interop_t;
#define omp_interop_none 0

/* Properties from zero up are the implementation's own. */
typedef enum omp_interop_property {
  omp_ipr_first = -9,
  omp_ipr_targetsync = -9,
  omp_ipr_device_context = -8,
  omp_ipr_device = -7,
  omp_ipr_platform = -6,
  omp_ipr_device_num = -5,
  omp_ipr_vendor_name = -4,
  omp_ipr_vendor = -3,
  omp_ipr_fr_name = -2,
  omp_ipr_fr_id = -1
} omp_interop_property_t;

typedef enum omp_interop_rc {
  omp_irc_other = -6,
  omp_irc_type_str = -5,
  omp_irc_type_ptr = -4,
  omp_irc_type_int = -3,
  omp_irc_out_of_range = -2,
  omp_irc_empty = -1,
  omp_irc_success = 0,
  omp_irc_no_value = 1
} omp_interop_rc_t;

typedef enum omp_interop_fr {
  omp_ifr_cuda = 1,
  omp_ifr_cuda_driver = 2,
  omp_ifr_opencl = 3,
  omp_ifr_sycl = 4,
  omp_ifr_hip = 5,
  omp_ifr_level_zero = 6,
  omp_ifr_hsa = 7,
  omp_ifr_last = 7
} omp_interop_fr_t;

int omp_get_num_interop_properties(omp_interop_t __interop);
omp_intptr_t omp_get_interop_int(omp_interop_t __interop, omp_interop_property_t __property,
                                 int* __code);
void* omp_get_interop_ptr(omp_interop_t __interop, omp_interop_property_t __property, int* __code);
const char* omp_get_interop_str(omp_interop_t __interop, omp_interop_property_t __property,
                                int* __code);
const char* omp_get_interop_name(omp_interop_t __interop, omp_interop_property_t __property);
const char* omp_get_interop_type_desc(omp_interop_t __interop, omp_interop_property_t __property);
const char* omp_get_interop_rc_desc(omp_interop_t __interop, omp_interop_rc_t __code);

/* Memory spaces */

__extension__ typedef enum omp_memspace_handle_t __GANTRY_WIDE {
  omp_null_mem_space = 0,
  omp_large_cap_mem_space = 1,
  omp_const_mem_space = 2,
  omp_high_bw_mem_space = 3,
  omp_low_lat_mem_space = 4,
  omp_default_mem_space = 99,
  llvm_omp_target_host_mem_space = 100,
  llvm_omp_target_shared_mem_space = 101,
  llvm_omp_target_device_mem_space = 102,
  __omp_memspace_handle_max = __UINTPTR_MAX__
} omp_memspace_handle_t;

omp_memspace_handle_t omp_get_device_memspace(int __device, omp_memspace_handle_t __space);
omp_memspace_handle_t omp_get_device_and_host_memspace(int __device, omp_memspace_handle_t __space);
omp_memspace_handle_t omp_get_devices_memspace(int __count, const int* __devices,
                                               omp_memspace_handle_t __space);
omp_memspace_handle_t omp_get_devices_and_host_memspace(int __count, const int* __devices,
                                                        omp_memspace_handle_t __space);
omp_memspace_handle_t omp_get_devices_all_memspace(omp_memspace_handle_t __space);
int omp_get_memspace_num_resources(omp_memspace_handle_t __space);
omp_memspace_handle_t omp_get_submemspace(omp_memspace_handle_t __space, int __count,
                                          const int* __resources);

/* Allocator traits */

typedef enum omp_alloctrait_key_t {
  omp_atk_sync_hint = 1,
  omp_atk_alignment = 2,
  omp_atk_access = 3,
  omp_atk_pool_size = 4,
  omp_atk_fallback = 5,
  omp_atk_fb_data = 6,
  omp_atk_pinned = 7,
  omp_atk_partition = 8,
  omp_atk_pin_device = 9,
  omp_atk_preferred_device = 10,
  omp_atk_device_access = 11,
  omp_atk_target_access = 12,
  omp_atk_atomic_scope = 13,
  omp_atk_part_size = 14
} omp_alloctrait_key_t;

typedef enum omp_alloctrait_value_t {
  /* pinned */
  omp_atv_false = 0,
  omp_atv_true = 1,
  /* sync_hint */
  omp_atv_contended = 3,
  omp_atv_uncontended = 4,
  omp_atv_serialized = 5,
  omp_atv_sequential = 5, /* Deprecated by OpenMP 5.1. */
  omp_atv_private = 6,
  /* access and atomic_scope */
  omp_atv_device = 7,
  omp_atv_thread = 8,
  omp_atv_pteam = 9,
  omp_atv_cgroup = 10,
  omp_atv_all = 19,
  omp_atv_memspace = 22,
  /* fallback */
  omp_atv_default_mem_fb = 11,
  omp_atv_null_fb = 12,
  omp_atv_abort_fb = 13,
  omp_atv_allocator_fb = 14,
  /* partition */
  omp_atv_environment = 15,
  omp_atv_nearest = 16,
  omp_atv_blocked = 17,
  omp_atv_interleaved = 18,
  /* target_access */
  omp_atv_single = 20,
  omp_atv_multiple = 21
} omp_alloctrait_value_t;

#define omp_atv_default __UINTPTR_MAX__

typedef struct omp_alloctrait_t {
  omp_alloctrait_key_t key;
  omp_uintptr_t value;
} omp_alloctrait_t;

/* Allocators. Clang finds the predefined ones by name and must be able to evaluate them. */

__extension__ typedef enum omp_allocator_handle_t __GANTRY_WIDE {
  omp_null_allocator = 0,
  omp_default_mem_alloc = 1,
  omp_large_cap_mem_alloc = 2,
  omp_const_mem_alloc = 3,
  omp_high_bw_mem_alloc = 4,
  omp_low_lat_mem_alloc = 5,
  omp_cgroup_mem_alloc = 6,
  omp_pteam_mem_alloc = 7,
  omp_thread_mem_alloc = 8,
  llvm_omp_target_host_mem_alloc = 100,
  llvm_omp_target_shared_mem_alloc = 101,
  llvm_omp_target_device_mem_alloc = 102,
  __omp_allocator_handle_max = __UINTPTR_MAX__
} omp_allocator_handle_t;

omp_allocator_handle_t omp_init_allocator(omp_memspace_handle_t __space, int __count,
                                          const omp_alloctrait_t __traits[]);
void omp_destroy_allocator(omp_allocator_handle_t __allocator);
void omp_set_default_allocator(omp_allocator_handle_t __allocator);
omp_allocator_handle_t omp_get_default_allocator(void);

omp_allocator_handle_t omp_get_device_allocator(int __device, omp_memspace_handle_t __space);
omp_allocator_handle_t omp_get_device_and_host_allocator(int __device,
                                                         omp_memspace_handle_t __space);
omp_allocator_handle_t omp_get_devices_allocator(int __count, const int* __devices,
                                                 omp_memspace_handle_t __space);
omp_allocator_handle_t omp_get_devices_and_host_allocator(int __count, const int* __devices,
                                                          omp_memspace_handle_t __space);
omp_allocator_handle_t omp_get_devices_all_allocator(omp_memspace_handle_t __space);

/* C++ may leave out the allocator arguments. */
void* omp_alloc(size_t __size, omp_allocator_handle_t __allocator __GANTRY_OPTIONAL);
void* omp_aligned_alloc(size_t __alignment, size_t __size,
                        omp_allocator_handle_t __allocator __GANTRY_OPTIONAL);
void* omp_calloc(size_t __count, size_t __size,
                 omp_allocator_handle_t __allocator __GANTRY_OPTIONAL);
void* omp_aligned_calloc(size_t __alignment, size_t __count, size_t __size,
                         omp_allocator_handle_t __allocator __GANTRY_OPTIONAL);
void* omp_realloc(void* __block, size_t __size,
                  omp_allocator_handle_t __allocator __GANTRY_OPTIONAL,
                  omp_allocator_handle_t __old_allocator __GANTRY_OPTIONAL);
void omp_free(void* __block, omp_allocator_handle_t __allocator __GANTRY_OPTIONAL);

/* Releasing the runtime's resources */

typedef enum omp_pause_resource_t {
  omp_pause_resume = 0,
  omp_pause_soft = 1,
  omp_pause_hard = 2,
  omp_pause_stop_tool = 3
} omp_pause_resource_t;

int omp_pause_resource(omp_pause_resource_t __kind, int __device);
int omp_pause_resource_all(omp_pause_resource_t __kind);

/* Tools and settings */

typedef enum omp_control_tool_t {
  omp_control_tool_start = 1,
  omp_control_tool_pause = 2,
  omp_control_tool_flush = 3,
  omp_control_tool_end = 4
} omp_control_tool_t;

typedef enum omp_control_tool_result_t {
  omp_control_tool_notool = -2,
  omp_control_tool_nocallback = -1,
  omp_control_tool_success = 0,
  omp_control_tool_ignored = 1
} omp_control_tool_result_t;

int omp_control_tool(int __command, int __modifier, void* __argument);
void omp_display_env(int __verbose);

/* Extensions that LLVM's runtime has too */

void* llvm_omp_target_dynamic_shared_alloc(void);
void ompx_dump_mapping_tables(void);

int kmp_get_stacksize(void);
void kmp_set_stacksize(int __bytes);
size_t kmp_get_stacksize_s(void);
void kmp_set_stacksize_s(size_t __bytes);
int kmp_get_blocktime(void);
void kmp_set_blocktime(int __milliseconds);
int kmp_get_library(void);
void kmp_set_library(int __mode);
void kmp_set_library_serial(void);
void kmp_set_library_turnaround(void);
void kmp_set_library_throughput(void);
void kmp_set_defaults(const char* __variables);
void kmp_set_disp_num_buffers(int __count);
void kmp_set_warnings_on(void);
void kmp_set_warnings_off(void);

typedef void* kmp_affinity_mask_t;

void kmp_create_affinity_mask(kmp_affinity_mask_t* __mask);
void kmp_destroy_affinity_mask(kmp_affinity_mask_t* __mask);
int kmp_set_affinity(kmp_affinity_mask_t* __mask);
int kmp_get_affinity(kmp_affinity_mask_t* __mask);
int kmp_get_affinity_max_proc(void);
int kmp_set_affinity_mask_proc(int __cpu, kmp_affinity_mask_t* __mask);
int kmp_unset_affinity_mask_proc(int __cpu, kmp_affinity_mask_t* __mask);
int kmp_get_affinity_mask_proc(int __cpu, kmp_affinity_mask_t* __mask);

void* kmp_malloc(size_t __size);
void* kmp_aligned_malloc(size_t __size, size_t __alignment);
void* kmp_calloc(size_t __count, size_t __size);
void* kmp_realloc(void* __block, size_t __size);
void kmp_free(void* __block);

#ifdef __cplusplus
}
#endif

#undef __GANTRY_WIDE
#undef __GANTRY_OPTIONAL

#endif
