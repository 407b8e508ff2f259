/* OMPT and OMPD, the tool interfaces of OpenMP 5.2, with extensions. SPDX-License-Identifier: MIT
 *
 * Names are the specification's. Values and layouts are those of tools built against LLVM's
 * header, so a tool built with either works with both runtimes. Valid from C89 on. */
#ifndef __GANTRY_OMP_TOOLS_H
#define __GANTRY_OMP_TOOLS_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Handles and ids */

/* A word that belongs to the tool. Threads, regions and tasks each have one. */
typedef union ompt_data_t {
  uint64_t value;
  void* ptr;
} ompt_data_t;

typedef uint64_t ompt_id_t;
typedef uint64_t ompt_wait_id_t;
typedef uint64_t ompt_hwid_t;
typedef uint64_t ompt_device_time_t;
typedef uint64_t ompt_buffer_cursor_t;
typedef void ompt_device_t;
typedef void ompt_buffer_t;

#define ompt_data_none {0}
#define ompt_id_none 0
#define ompt_wait_id_none 0
#define ompt_hwid_none 0
#define ompt_time_none 0
#define ompt_mutex_impl_none 0
#define ompt_addr_none (~0)

/* Starting a tool */

typedef void (*ompt_interface_fn_t)(void);
typedef ompt_interface_fn_t (*ompt_function_lookup_t)(const char* __name);
/* Returns 0 to withdraw. */
typedef int (*ompt_initialize_t)(ompt_function_lookup_t __lookup, int __host_device,
                                 ompt_data_t* __tool);
typedef void (*ompt_finalize_t)(ompt_data_t* __tool);

typedef struct ompt_start_tool_result_t {
  ompt_initialize_t initialize;
  ompt_finalize_t finalize;
  ompt_data_t tool_data;
} ompt_start_tool_result_t;

/* The tool defines this, and returns NULL to stay out. */
__attribute__((__visibility__("default"))) ompt_start_tool_result_t* ompt_start_tool(
    unsigned int __openmp_version, const char* __runtime_version);

/* Registering callbacks */

typedef enum ompt_callbacks_t {
  ompt_callback_thread_begin = 1,
  ompt_callback_thread_end = 2,
  ompt_callback_parallel_begin = 3,
  ompt_callback_parallel_end = 4,
  ompt_callback_task_create = 5,
  ompt_callback_task_schedule = 6,
  ompt_callback_implicit_task = 7,
  ompt_callback_target = 8,
  ompt_callback_target_data_op = 9,
  ompt_callback_target_submit = 10,
  ompt_callback_control_tool = 11,
  ompt_callback_device_initialize = 12,
  ompt_callback_device_finalize = 13,
  ompt_callback_device_load = 14,
  ompt_callback_device_unload = 15,
  ompt_callback_sync_region_wait = 16,
  ompt_callback_mutex_released = 17,
  ompt_callback_dependences = 18,
  ompt_callback_task_dependence = 19,
  ompt_callback_work = 20,
  ompt_callback_masked = 21,
  ompt_callback_master = ompt_callback_masked,
  ompt_callback_target_map = 22,
  ompt_callback_sync_region = 23,
  ompt_callback_lock_init = 24,
  ompt_callback_lock_destroy = 25,
  ompt_callback_mutex_acquire = 26,
  ompt_callback_mutex_acquired = 27,
  ompt_callback_nest_lock = 28,
  ompt_callback_flush = 29,
  ompt_callback_cancel = 30,
  ompt_callback_reduction = 31,
  ompt_callback_dispatch = 32,
  ompt_callback_target_emi = 33,
  ompt_callback_target_data_op_emi = 34,
  ompt_callback_target_submit_emi = 35,
  ompt_callback_target_map_emi = 36,
  ompt_callback_error = 37
} ompt_callbacks_t;

typedef enum ompt_set_result_t {
  ompt_set_error = 0,
  ompt_set_never = 1,
  ompt_set_impossible = 2,
  ompt_set_sometimes = 3,
  ompt_set_sometimes_paired = 4,
  ompt_set_always = 5
} ompt_set_result_t;

typedef enum ompt_scope_endpoint_t {
  ompt_scope_begin = 1,
  ompt_scope_end = 2,
  ompt_scope_beginend = 3
} ompt_scope_endpoint_t;

typedef void (*ompt_callback_t)(void);
typedef ompt_set_result_t (*ompt_set_callback_t)(ompt_callbacks_t __event, ompt_callback_t __call);
typedef int (*ompt_get_callback_t)(ompt_callbacks_t __event, ompt_callback_t* __call);
typedef void (*ompt_finalize_tool_t)(void);
typedef uint64_t (*ompt_get_unique_id_t)(void);
typedef int (*ompt_callback_control_tool_t)(uint64_t __command, uint64_t __modifier,
                                            void* __argument, const void* __code);

/* Threads */

typedef enum ompt_thread_t {
  ompt_thread_initial = 1,
  ompt_thread_worker = 2,
  ompt_thread_other = 3,
  ompt_thread_unknown = 4
} ompt_thread_t;

typedef enum ompt_state_t {
  ompt_state_work_serial = 0x000,
  ompt_state_work_parallel = 0x001,
  ompt_state_work_reduction = 0x002,
  ompt_state_wait_barrier = 0x010,
  ompt_state_wait_barrier_implicit_parallel = 0x011,
  ompt_state_wait_barrier_implicit_workshare = 0x012,
  ompt_state_wait_barrier_implicit = 0x013,
  ompt_state_wait_barrier_explicit = 0x014,
  ompt_state_wait_barrier_implementation = 0x015,
  ompt_state_wait_barrier_teams = 0x016,
  ompt_state_wait_taskwait = 0x020,
  ompt_state_wait_taskgroup = 0x021,
  ompt_state_wait_mutex = 0x040,
  ompt_state_wait_lock = 0x041,
  ompt_state_wait_critical = 0x042,
  ompt_state_wait_atomic = 0x043,
  ompt_state_wait_ordered = 0x044,
  ompt_state_wait_target = 0x080,
  ompt_state_wait_target_map = 0x081,
  ompt_state_wait_target_update = 0x082,
  ompt_state_idle = 0x100,
  ompt_state_overhead = 0x101,
  ompt_state_undefined = 0x102
} ompt_state_t;

typedef void (*ompt_callback_thread_begin_t)(ompt_thread_t __kind, ompt_data_t* __thread_data);
typedef void (*ompt_callback_thread_end_t)(ompt_data_t* __thread_data);

typedef ompt_data_t* (*ompt_get_thread_data_t)(void);
typedef int (*ompt_get_state_t)(ompt_wait_id_t* __awaited);
typedef int (*ompt_enumerate_states_t)(int __state, int* __next, const char** __next_name);
typedef int (*ompt_get_num_procs_t)(void);
typedef int (*ompt_get_proc_id_t)(void);
typedef int (*ompt_get_num_places_t)(void);
typedef int (*ompt_get_place_num_t)(void);
typedef int (*ompt_get_place_proc_ids_t)(int __place, int __capacity, int* __processors);
typedef int (*ompt_get_partition_place_nums_t)(int __capacity, int* __places);

/* Tasks */

typedef enum ompt_frame_flag_t {
  ompt_frame_runtime = 0x00,
  ompt_frame_application = 0x01,
  ompt_frame_cfa = 0x10,
  ompt_frame_framepointer = 0x20,
  ompt_frame_stackaddress = 0x30
} ompt_frame_flag_t;

/* Where the runtime called a task's code, and where that code called the runtime. */
typedef struct ompt_frame_t {
  ompt_data_t exit_frame;
  ompt_data_t enter_frame;
  int exit_frame_flags;
  int enter_frame_flags;
} ompt_frame_t;

__extension__ typedef enum ompt_task_flag_t {
  ompt_task_initial = 0x1,
  ompt_task_implicit = 0x2,
  ompt_task_explicit = 0x4,
  ompt_task_target = 0x8,
  ompt_task_taskwait = 0x10,
  ompt_task_undeferred = 0x08000000,
  ompt_task_untied = 0x10000000,
  ompt_task_final = 0x20000000,
  ompt_task_mergeable = 0x40000000,
  ompt_task_merged = 0x80000000
} ompt_task_flag_t;

typedef enum ompt_task_status_t {
  ompt_task_complete = 1,
  ompt_task_yield = 2,
  ompt_task_cancel = 3,
  ompt_task_detach = 4,
  ompt_task_early_fulfill = 5,
  ompt_task_late_fulfill = 6,
  ompt_task_switch = 7,
  ompt_taskwait_complete = 8
} ompt_task_status_t;

typedef enum ompt_dependence_type_t {
  ompt_dependence_type_in = 1,
  ompt_dependence_type_out = 2,
  ompt_dependence_type_inout = 3,
  ompt_dependence_type_mutexinoutset = 4,
  ompt_dependence_type_source = 5,
  ompt_dependence_type_sink = 6,
  ompt_dependence_type_inoutset = 7,
  ompt_dependence_type_out_all_memory = 34,
  ompt_dependence_type_inout_all_memory = 35
} ompt_dependence_type_t;

typedef struct ompt_dependence_t {
  ompt_data_t variable;
  ompt_dependence_type_t dependence_type;
} ompt_dependence_t;

typedef void (*ompt_callback_task_create_t)(ompt_data_t* __parent, const ompt_frame_t* __frame,
                                            ompt_data_t* __task, int __flags, int __has_dependences,
                                            const void* __code);
typedef void (*ompt_callback_task_schedule_t)(ompt_data_t* __prior, ompt_task_status_t __status,
                                              ompt_data_t* __next);
typedef void (*ompt_callback_dependences_t)(ompt_data_t* __task, const ompt_dependence_t* __list,
                                            int __count);
typedef void (*ompt_callback_task_dependence_t)(ompt_data_t* __source, ompt_data_t* __sink);

typedef int (*ompt_get_task_info_t)(int __ancestor, int* __flags, ompt_data_t** __task,
                                    ompt_frame_t** __frame, ompt_data_t** __region,
                                    int* __thread_num);
typedef int (*ompt_get_task_memory_t)(void** __address, size_t* __bytes, int __block);

/* Parallel regions and leagues */

__extension__ typedef enum ompt_parallel_flag_t {
  ompt_parallel_invoker_program = 0x1,
  ompt_parallel_invoker_runtime = 0x2,
  ompt_parallel_league = 0x40000000,
  ompt_parallel_team = 0x80000000
} ompt_parallel_flag_t;

typedef void (*ompt_callback_parallel_begin_t)(ompt_data_t* __task, const ompt_frame_t* __frame,
                                               ompt_data_t* __region, unsigned int __requested,
                                               int __flags, const void* __code);
typedef void (*ompt_callback_parallel_end_t)(ompt_data_t* __region, ompt_data_t* __task,
                                             int __flags, const void* __code);
typedef void (*ompt_callback_implicit_task_t)(ompt_scope_endpoint_t __at, ompt_data_t* __region,
                                              ompt_data_t* __task, unsigned int __count,
                                              unsigned int __index, int __flags);

typedef int (*ompt_get_parallel_info_t)(int __ancestor, ompt_data_t** __region, int* __team_size);

/* Worksharing */

typedef enum ompt_work_t {
  ompt_work_loop = 1,
  ompt_work_sections = 2,
  ompt_work_single_executor = 3,
  ompt_work_single_other = 4,
  ompt_work_workshare = 5,
  ompt_work_distribute = 6,
  ompt_work_taskloop = 7,
  ompt_work_scope = 8,
  ompt_work_loop_static = 10,
  ompt_work_loop_dynamic = 11,
  ompt_work_loop_guided = 12,
  ompt_work_loop_other = 13
} ompt_work_t;

typedef enum ompt_dispatch_t {
  ompt_dispatch_iteration = 1,
  ompt_dispatch_section = 2,
  ompt_dispatch_ws_loop_chunk = 3,
  ompt_dispatch_taskloop_chunk = 4,
  ompt_dispatch_distribute_chunk = 5
} ompt_dispatch_t;

typedef struct ompt_dispatch_chunk_t {
  uint64_t start;
  uint64_t iterations;
} ompt_dispatch_chunk_t;

typedef void (*ompt_callback_work_t)(ompt_work_t __kind, ompt_scope_endpoint_t __at,
                                     ompt_data_t* __region, ompt_data_t* __task, uint64_t __count,
                                     const void* __code);
typedef void (*ompt_callback_dispatch_t)(ompt_data_t* __region, ompt_data_t* __task,
                                         ompt_dispatch_t __kind, ompt_data_t __instance);
typedef void (*ompt_callback_masked_t)(ompt_scope_endpoint_t __at, ompt_data_t* __region,
                                       ompt_data_t* __task, const void* __code);
typedef ompt_callback_masked_t ompt_callback_master_t;

/* Synchronisation, cancellation and errors */

typedef enum ompt_sync_region_t {
  ompt_sync_region_barrier = 1,
  ompt_sync_region_barrier_implicit = 2,
  ompt_sync_region_barrier_explicit = 3,
  ompt_sync_region_barrier_implementation = 4,
  ompt_sync_region_taskwait = 5,
  ompt_sync_region_taskgroup = 6,
  ompt_sync_region_reduction = 7,
  ompt_sync_region_barrier_implicit_workshare = 8,
  ompt_sync_region_barrier_implicit_parallel = 9,
  ompt_sync_region_barrier_teams = 10
} ompt_sync_region_t;

typedef enum ompt_mutex_t {
  ompt_mutex_lock = 1,
  ompt_mutex_test_lock = 2,
  ompt_mutex_nest_lock = 3,
  ompt_mutex_test_nest_lock = 4,
  ompt_mutex_critical = 5,
  ompt_mutex_atomic = 6,
  ompt_mutex_ordered = 7
} ompt_mutex_t;

typedef enum ompt_cancel_flag_t {
  ompt_cancel_parallel = 0x01,
  ompt_cancel_sections = 0x02,
  ompt_cancel_loop = 0x04,
  ompt_cancel_taskgroup = 0x08,
  ompt_cancel_activated = 0x10,
  ompt_cancel_detected = 0x20,
  ompt_cancel_discarded_task = 0x40
} ompt_cancel_flag_t;

typedef enum ompt_severity_t { ompt_warning = 1, ompt_fatal = 2 } ompt_severity_t;

typedef void (*ompt_callback_sync_region_t)(ompt_sync_region_t __kind, ompt_scope_endpoint_t __at,
                                            ompt_data_t* __region, ompt_data_t* __task,
                                            const void* __code);
typedef void (*ompt_callback_mutex_acquire_t)(ompt_mutex_t __kind, unsigned int __hint,
                                              unsigned int __implementation, ompt_wait_id_t __mutex,
                                              const void* __code);
typedef void (*ompt_callback_mutex_t)(ompt_mutex_t __kind, ompt_wait_id_t __mutex,
                                      const void* __code);
typedef void (*ompt_callback_nest_lock_t)(ompt_scope_endpoint_t __at, ompt_wait_id_t __mutex,
                                          const void* __code);
typedef void (*ompt_callback_flush_t)(ompt_data_t* __thread_data, const void* __code);
typedef void (*ompt_callback_cancel_t)(ompt_data_t* __task, int __flags, const void* __code);
typedef void (*ompt_callback_error_t)(ompt_severity_t __severity, const char* __message,
                                      size_t __length, const void* __code);

typedef int (*ompt_enumerate_mutex_impls_t)(int __implementation, int* __next,
                                            const char** __next_name);

/* Devices */

typedef void (*ompt_callback_device_initialize_t)(int __device_num, const char* __type,
                                                  ompt_device_t* __device,
                                                  ompt_function_lookup_t __lookup,
                                                  const char* __documentation);
typedef void (*ompt_callback_device_finalize_t)(int __device_num);
typedef void (*ompt_callback_device_load_t)(int __device_num, const char* __file, int64_t __offset,
                                            void* __address_in_file, size_t __bytes,
                                            void* __on_host, void* __on_device, uint64_t __module);
typedef void (*ompt_callback_device_unload_t)(int __device_num, uint64_t __module);

typedef int (*ompt_get_num_devices_t)(void);
typedef int (*ompt_get_device_num_procs_t)(ompt_device_t* __device);
typedef ompt_device_time_t (*ompt_get_device_time_t)(ompt_device_t* __device);
typedef double (*ompt_translate_time_t)(ompt_device_t* __device, ompt_device_time_t __time);

/* Target constructs. An EMI callback has a begin and an end, and data that the tool may set. */

typedef enum ompt_target_t {
  ompt_target = 1,
  ompt_target_enter_data = 2,
  ompt_target_exit_data = 3,
  ompt_target_update = 4,
  ompt_target_nowait = 9,
  ompt_target_enter_data_nowait = 10,
  ompt_target_exit_data_nowait = 11,
  ompt_target_update_nowait = 12
} ompt_target_t;

typedef enum ompt_target_data_op_t {
  ompt_target_data_alloc = 1,
  ompt_target_data_transfer_to_device = 2,
  ompt_target_data_transfer_from_device = 3,
  ompt_target_data_delete = 4,
  ompt_target_data_associate = 5,
  ompt_target_data_disassociate = 6,
  ompt_target_data_transfer = 7, /* These three and their asynchronous forms are from OpenMP 6.0. */
  ompt_target_data_memset = 8,
  ompt_target_data_transfer_rect = 9,
  ompt_target_data_alloc_async = 17,
  ompt_target_data_transfer_to_device_async = 18,
  ompt_target_data_transfer_from_device_async = 19,
  ompt_target_data_delete_async = 20,
  ompt_target_data_transfer_async = 23,
  ompt_target_data_memset_async = 24,
  ompt_target_data_transfer_rect_async = 25
} ompt_target_data_op_t;

typedef enum ompt_target_map_flag_t {
  ompt_target_map_flag_to = 0x01,
  ompt_target_map_flag_from = 0x02,
  ompt_target_map_flag_alloc = 0x04,
  ompt_target_map_flag_release = 0x08,
  ompt_target_map_flag_delete = 0x10,
  ompt_target_map_flag_implicit = 0x20,
  ompt_target_map_flag_always = 0x40,
  ompt_target_map_flag_present = 0x80,
  ompt_target_map_flag_close = 0x100,
  ompt_target_map_flag_shared = 0x200
} ompt_target_map_flag_t;

typedef void (*ompt_callback_target_t)(ompt_target_t __kind, ompt_scope_endpoint_t __at,
                                       int __device_num, ompt_data_t* __task, ompt_id_t __target,
                                       const void* __code);
typedef void (*ompt_callback_target_emi_t)(ompt_target_t __kind, ompt_scope_endpoint_t __at,
                                           int __device_num, ompt_data_t* __task,
                                           ompt_data_t* __target_task, ompt_data_t* __target,
                                           const void* __code);

typedef void (*ompt_callback_target_data_op_t)(ompt_id_t __target, ompt_id_t __operation,
                                               ompt_target_data_op_t __kind, void* __from,
                                               int __from_device, void* __to, int __to_device,
                                               size_t __bytes, const void* __code);
typedef void (*ompt_callback_target_data_op_emi_t)(ompt_scope_endpoint_t __at,
                                                   ompt_data_t* __target_task,
                                                   ompt_data_t* __target, ompt_id_t* __operation,
                                                   ompt_target_data_op_t __kind, void* __from,
                                                   int __from_device, void* __to, int __to_device,
                                                   size_t __bytes, const void* __code);

typedef void (*ompt_callback_target_map_t)(ompt_id_t __target, unsigned int __count,
                                           void** __on_host, void** __on_device, size_t* __bytes,
                                           unsigned int* __flags, const void* __code);
typedef void (*ompt_callback_target_map_emi_t)(ompt_data_t* __target, unsigned int __count,
                                               void** __on_host, void** __on_device,
                                               size_t* __bytes, unsigned int* __flags,
                                               const void* __code);

typedef void (*ompt_callback_target_submit_t)(ompt_id_t __target, ompt_id_t __operation,
                                              unsigned int __requested_teams);
typedef void (*ompt_callback_target_submit_emi_t)(ompt_scope_endpoint_t __at, ompt_data_t* __target,
                                                  ompt_id_t* __operation,
                                                  unsigned int __requested_teams);

typedef int (*ompt_get_target_info_t)(uint64_t* __device_num, ompt_id_t* __target,
                                      ompt_id_t* __operation);

/* Trace records. Gantry writes the first three kinds. */

typedef struct ompt_record_target_t {
  ompt_target_t kind;
  ompt_scope_endpoint_t endpoint;
  int device_num;
  ompt_id_t task_id, target_id;
  const void* codeptr_ra;
} ompt_record_target_t;

typedef struct ompt_record_target_data_op_t {
  ompt_id_t host_op_id;
  ompt_target_data_op_t optype;
  void* src_addr;
  int src_device_num;
  void* dest_addr;
  int dest_device_num;
  size_t bytes;
  ompt_device_time_t end_time;
  const void* codeptr_ra;
} ompt_record_target_data_op_t;

typedef struct ompt_record_target_kernel_t {
  ompt_id_t host_op_id;
  unsigned int requested_num_teams, granted_num_teams;
  ompt_device_time_t end_time;
} ompt_record_target_kernel_t;

typedef struct ompt_record_target_map_t {
  ompt_id_t target_id;
  unsigned int nitems;
  void **host_addr, **device_addr;
  size_t* bytes;
  unsigned int* mapping_flags;
  const void* codeptr_ra;
} ompt_record_target_map_t;

/* OpenMP 6.0's names for the same four layouts. */
typedef ompt_record_target_t ompt_record_target_emi_t;
typedef ompt_record_target_kernel_t ompt_record_target_submit_emi_t;
typedef ompt_record_target_map_t ompt_record_target_map_emi_t;

typedef struct ompt_record_target_data_op_emi_t {
  ompt_id_t host_op_id;
  ompt_target_data_op_t optype;
  /* Tools use both spellings. */
  __extension__ union {
    void *dev1_addr, *src_addr;
  };
  __extension__ union {
    int dev1_device_num, src_device_num;
  };
  __extension__ union {
    void *dev2_addr, *dest_addr;
  };
  __extension__ union {
    int dev2_device_num, dest_device_num;
  };
  size_t bytes;
  ompt_device_time_t end_time;
  const void* codeptr_ra;
} ompt_record_target_data_op_emi_t;

typedef struct ompt_record_thread_begin_t {
  ompt_thread_t thread_type;
} ompt_record_thread_begin_t;

typedef struct ompt_record_parallel_begin_t {
  ompt_id_t encountering_task_id, parallel_id;
  unsigned int requested_parallelism;
  int flags;
  const void* codeptr_ra;
} ompt_record_parallel_begin_t;

typedef struct ompt_record_parallel_end_t {
  ompt_id_t parallel_id, encountering_task_id;
  int flags;
  const void* codeptr_ra;
} ompt_record_parallel_end_t;

typedef struct ompt_record_implicit_task_t {
  ompt_scope_endpoint_t endpoint;
  ompt_id_t parallel_id, task_id;
  unsigned int actual_parallelism, index;
  int flags;
} ompt_record_implicit_task_t;

typedef struct ompt_record_task_create_t {
  ompt_id_t encountering_task_id, new_task_id;
  int flags, has_dependences;
  const void* codeptr_ra;
} ompt_record_task_create_t;

typedef struct ompt_record_task_schedule_t {
  ompt_id_t prior_task_id;
  ompt_task_status_t prior_task_status;
  ompt_id_t next_task_id;
} ompt_record_task_schedule_t;

typedef struct ompt_record_dependences_t {
  ompt_id_t task_id;
  ompt_dependence_t dep;
  int ndeps;
} ompt_record_dependences_t;

typedef struct ompt_record_task_dependence_t {
  ompt_id_t src_task_id, sink_task_id;
} ompt_record_task_dependence_t;

typedef struct ompt_record_work_t {
  ompt_work_t work_type;
  ompt_scope_endpoint_t endpoint;
  ompt_id_t parallel_id, task_id;
  uint64_t count;
  const void* codeptr_ra;
} ompt_record_work_t;

typedef struct ompt_record_dispatch_t {
  ompt_id_t parallel_id, task_id;
  ompt_dispatch_t kind;
  ompt_data_t instance;
} ompt_record_dispatch_t;

typedef struct ompt_record_masked_t {
  ompt_scope_endpoint_t endpoint;
  ompt_id_t parallel_id, task_id;
  const void* codeptr_ra;
} ompt_record_masked_t;

typedef struct ompt_record_sync_region_t {
  ompt_sync_region_t kind;
  ompt_scope_endpoint_t endpoint;
  ompt_id_t parallel_id, task_id;
  const void* codeptr_ra;
} ompt_record_sync_region_t;

typedef struct ompt_record_mutex_acquire_t {
  ompt_mutex_t kind;
  unsigned int hint, impl;
  ompt_wait_id_t wait_id;
  const void* codeptr_ra;
} ompt_record_mutex_acquire_t;

typedef struct ompt_record_mutex_t {
  ompt_mutex_t kind;
  ompt_wait_id_t wait_id;
  const void* codeptr_ra;
} ompt_record_mutex_t;

typedef struct ompt_record_nest_lock_t {
  ompt_scope_endpoint_t endpoint;
  ompt_wait_id_t wait_id;
  const void* codeptr_ra;
} ompt_record_nest_lock_t;

typedef struct ompt_record_flush_t {
  const void* codeptr_ra;
} ompt_record_flush_t;

typedef struct ompt_record_cancel_t {
  ompt_id_t task_id;
  int flags;
  const void* codeptr_ra;
} ompt_record_cancel_t;

typedef struct ompt_record_control_tool_t {
  uint64_t command, modifier;
  const void* codeptr_ra;
} ompt_record_control_tool_t;

typedef struct ompt_record_error_t {
  ompt_severity_t severity;
  const char* message;
  size_t length;
  const void* codeptr_ra;
} ompt_record_error_t;

typedef struct ompt_record_ompt_t {
  ompt_callbacks_t type;
  ompt_device_time_t time;
  ompt_id_t thread_id, target_id;
  union {
    ompt_record_target_t target;
    ompt_record_target_data_op_t target_data_op;
    ompt_record_target_kernel_t target_kernel;
    ompt_record_target_map_t target_map;
    ompt_record_target_emi_t target_emi;
    ompt_record_target_data_op_emi_t target_data_op_emi;
    ompt_record_target_submit_emi_t target_submit_emi;
    ompt_record_target_map_emi_t target_map_emi;
    ompt_record_thread_begin_t thread_begin;
    ompt_record_parallel_begin_t parallel_begin;
    ompt_record_parallel_end_t parallel_end;
    ompt_record_implicit_task_t implicit_task;
    ompt_record_task_create_t task_create;
    ompt_record_task_schedule_t task_schedule;
    ompt_record_dependences_t dependences;
    ompt_record_task_dependence_t task_dependence;
    ompt_record_work_t work;
    ompt_record_dispatch_t dispatch;
    ompt_record_masked_t masked;
    ompt_record_sync_region_t sync_region;
    ompt_record_mutex_acquire_t mutex_acquire;
    ompt_record_mutex_t mutex;
    ompt_record_nest_lock_t nest_lock;
    ompt_record_flush_t flush;
    ompt_record_cancel_t cancel;
    ompt_record_control_tool_t control_tool;
  } record;
} ompt_record_ompt_t;

/* Tracing a device */

typedef enum ompt_record_t {
  ompt_record_ompt = 1,
  ompt_record_native = 2,
  ompt_record_invalid = 3
} ompt_record_t;

typedef void (*ompt_callback_buffer_request_t)(int __device_num, ompt_buffer_t** __buffer,
                                               size_t* __bytes);
typedef void (*ompt_callback_buffer_complete_t)(int __device_num, ompt_buffer_t* __buffer,
                                                size_t __bytes, ompt_buffer_cursor_t __first,
                                                int __now_owned_by_tool);

typedef ompt_set_result_t (*ompt_set_trace_ompt_t)(ompt_device_t* __device, unsigned int __enable,
                                                   unsigned int __event);
typedef int (*ompt_start_trace_t)(ompt_device_t* __device, ompt_callback_buffer_request_t __request,
                                  ompt_callback_buffer_complete_t __complete);
typedef void (*ompt_get_buffer_limits_t)(ompt_device_t* __device, int* __most_buffers_at_once,
                                         size_t* __recommended_bytes);
typedef int (*ompt_pause_trace_t)(ompt_device_t* __device, int __pause);
typedef int (*ompt_flush_trace_t)(ompt_device_t* __device);
typedef int (*ompt_stop_trace_t)(ompt_device_t* __device);
typedef int (*ompt_advance_buffer_cursor_t)(ompt_device_t* __device, ompt_buffer_t* __buffer,
                                            size_t __bytes, ompt_buffer_cursor_t __cursor,
                                            ompt_buffer_cursor_t* __next);
typedef ompt_record_t (*ompt_get_record_type_t)(ompt_buffer_t* __buffer,
                                                ompt_buffer_cursor_t __cursor);
typedef ompt_record_ompt_t* (*ompt_get_record_ompt_t)(ompt_buffer_t* __buffer,
                                                      ompt_buffer_cursor_t __cursor);

/* Tracing in a vendor's own format, which no device of Gantry's offers */

typedef enum ompt_record_native_t {
  ompt_record_native_info = 1,
  ompt_record_native_event = 2
} ompt_record_native_t;

typedef enum ompt_native_mon_flag_t {
  ompt_native_data_motion_explicit = 0x01,
  ompt_native_data_motion_implicit = 0x02,
  ompt_native_kernel_invocation = 0x04,
  ompt_native_kernel_execution = 0x08,
  ompt_native_driver = 0x10,
  ompt_native_runtime = 0x20,
  ompt_native_overhead = 0x40,
  ompt_native_idleness = 0x80
} ompt_native_mon_flag_t;

typedef struct ompt_record_abstract_t {
  ompt_record_native_t rclass;
  const char* type;
  ompt_device_time_t start_time, end_time;
  ompt_hwid_t hwid;
} ompt_record_abstract_t;

typedef ompt_set_result_t (*ompt_set_trace_native_t)(ompt_device_t* __device, int __enable,
                                                     int __flags);
typedef void* (*ompt_get_record_native_t)(ompt_buffer_t* __buffer, ompt_buffer_cursor_t __cursor,
                                          ompt_id_t* __operation);
typedef ompt_record_abstract_t* (*ompt_get_record_abstract_t)(void* __native_record);

/* Gantry's extensions. The first says what the current event is about, in the terms of the source
 */

/* A text is NULL where unknown or not applicable, a line or column 0, and a device or queue -1.
 * The texts last as long as the process, and equal texts have equal addresses. */
typedef struct ompx_event_info_t {
  const char* kernel;
  const char* variable;
  const char* file;
  const char* function;
  int line, column;
  int device;
  int queue;   /* Operations with the same device and queue run one after another. */
  size_t rows; /* The pieces of a transfer, which has gaps if there are several. Otherwise 0. */
} ompx_event_info_t;

/* Found by looking up "ompx_get_event_info". Pass sizeof(ompx_event_info_t), to which later
 * versions may append. Returns 1 inside a callback, and otherwise 0. Not for signal handlers. */
typedef int (*ompx_get_event_info_t)(ompx_event_info_t* __info, size_t __size);

/* Found by looking up "ompx_take_asynchronous_events". A tool's initializer calls it to say that
 * the tool can follow constructs that overlap and end on other threads, and what happens inside
 * kernels on the host's processors. Returns 1, or 0 if it is called any later. */
typedef int (*ompx_take_asynchronous_events_t)(void);

/* OMPD: what a debugger's plugin needs */

typedef uint64_t ompd_size_t, ompd_wait_id_t, ompd_addr_t, ompd_seg_t;
typedef uint64_t ompd_device_t, ompd_thread_id_t, ompd_icv_id_t;
typedef int64_t ompd_word_t;

#define ompd_segment_none 0
#define ompd_icv_undefined 0

typedef enum ompd_scope_t {
  ompd_scope_global = 1,
  ompd_scope_address_space = 2,
  ompd_scope_thread = 3,
  ompd_scope_parallel = 4,
  ompd_scope_implicit_task = 5,
  ompd_scope_task = 6
} ompd_scope_t;

typedef enum ompd_rc_t {
  ompd_rc_ok = 0,
  ompd_rc_unavailable = 1,
  ompd_rc_stale_handle = 2,
  ompd_rc_bad_input = 3,
  ompd_rc_error = 4,
  ompd_rc_unsupported = 5,
  ompd_rc_needs_state_tracking = 6,
  ompd_rc_incompatible = 7,
  ompd_rc_device_read_error = 8,
  ompd_rc_device_write_error = 9,
  ompd_rc_nomem = 10,
  ompd_rc_incomplete = 11,
  ompd_rc_callback_error = 12
} ompd_rc_t;

typedef struct ompd_address_t {
  ompd_seg_t segment;
  ompd_addr_t address;
} ompd_address_t;

typedef struct ompd_frame_info_t {
  ompd_address_t frame_address;
  ompd_word_t frame_flag;
} ompd_frame_info_t;

typedef struct ompd_device_type_sizes_t {
  uint8_t sizeof_char, sizeof_short, sizeof_int, sizeof_long, sizeof_long_long, sizeof_pointer;
} ompd_device_type_sizes_t;

/* The library defines the handles, and the debugger the contexts. */
typedef struct _ompd_aspace_handle ompd_address_space_handle_t;
typedef struct _ompd_thread_handle ompd_thread_handle_t;
typedef struct _ompd_parallel_handle ompd_parallel_handle_t;
typedef struct _ompd_task_handle ompd_task_handle_t;
typedef struct _ompd_aspace_cont ompd_address_space_context_t;
typedef struct _ompd_thread_cont ompd_thread_context_t;

typedef ompd_rc_t (*ompd_callback_memory_alloc_fn_t)(ompd_size_t, void**);
typedef ompd_rc_t (*ompd_callback_memory_free_fn_t)(void*);
typedef ompd_rc_t (*ompd_callback_print_string_fn_t)(const char*, int);
typedef ompd_rc_t (*ompd_callback_sizeof_fn_t)(ompd_address_space_context_t*,
                                               ompd_device_type_sizes_t*);
typedef ompd_rc_t (*ompd_callback_symbol_addr_fn_t)(ompd_address_space_context_t*,
                                                    ompd_thread_context_t*, const char*,
                                                    ompd_address_t*, const char*);
typedef ompd_rc_t (*ompd_callback_memory_read_fn_t)(ompd_address_space_context_t*,
                                                    ompd_thread_context_t*, const ompd_address_t*,
                                                    ompd_size_t, void*);
typedef ompd_rc_t (*ompd_callback_memory_write_fn_t)(ompd_address_space_context_t*,
                                                     ompd_thread_context_t*, const ompd_address_t*,
                                                     ompd_size_t, const void*);
typedef ompd_rc_t (*ompd_callback_device_host_fn_t)(ompd_address_space_context_t*, const void*,
                                                    ompd_size_t, ompd_size_t, void*);
typedef ompd_rc_t (*ompd_callback_get_thread_context_for_thread_id_fn_t)(
    ompd_address_space_context_t*, ompd_thread_id_t, ompd_size_t, const void*,
    ompd_thread_context_t**);

typedef struct ompd_callbacks_t {
  ompd_callback_memory_alloc_fn_t alloc_memory;
  ompd_callback_memory_free_fn_t free_memory;
  ompd_callback_print_string_fn_t print_string;
  ompd_callback_sizeof_fn_t sizeof_type;
  ompd_callback_symbol_addr_fn_t symbol_addr_lookup;
  ompd_callback_memory_read_fn_t read_memory;
  ompd_callback_memory_write_fn_t write_memory;
  ompd_callback_memory_read_fn_t read_string;
  ompd_callback_device_host_fn_t device_to_host, host_to_device;
  ompd_callback_get_thread_context_for_thread_id_fn_t get_thread_context_for_thread_id;
} ompd_callbacks_t;

/* In the runtime, for breakpoints. All but the first need OMP_DEBUG=enabled. */
void ompd_dll_locations_valid(void);
void ompd_bp_parallel_begin(void);
void ompd_bp_parallel_end(void);
void ompd_bp_task_begin(void);
void ompd_bp_task_end(void);
void ompd_bp_thread_begin(void);
void ompd_bp_thread_end(void);
void ompd_bp_device_begin(void);
void ompd_bp_device_end(void);

/* In the library that the runtime's variable ompd_dll_locations names. */
ompd_rc_t ompd_initialize(ompd_word_t, const ompd_callbacks_t*);
ompd_rc_t ompd_get_api_version(ompd_word_t*);
ompd_rc_t ompd_get_version_string(const char**);
ompd_rc_t ompd_finalize(void);
ompd_rc_t ompd_process_initialize(ompd_address_space_context_t*, ompd_address_space_handle_t**);
ompd_rc_t ompd_device_initialize(ompd_address_space_handle_t*, ompd_address_space_context_t*,
                                 ompd_device_t, ompd_size_t, void*, ompd_address_space_handle_t**);
ompd_rc_t ompd_rel_address_space_handle(ompd_address_space_handle_t*);
ompd_rc_t ompd_get_omp_version(ompd_address_space_handle_t*, ompd_word_t*);
ompd_rc_t ompd_get_omp_version_string(ompd_address_space_handle_t*, const char**);
ompd_rc_t ompd_get_thread_in_parallel(ompd_parallel_handle_t*, int, ompd_thread_handle_t**);
ompd_rc_t ompd_get_thread_handle(ompd_address_space_handle_t*, ompd_thread_id_t, ompd_size_t,
                                 const void*, ompd_thread_handle_t**);
ompd_rc_t ompd_rel_thread_handle(ompd_thread_handle_t*);
ompd_rc_t ompd_thread_handle_compare(ompd_thread_handle_t*, ompd_thread_handle_t*, int*);
ompd_rc_t ompd_get_thread_id(ompd_thread_handle_t*, ompd_thread_id_t, ompd_size_t, void*);
ompd_rc_t ompd_get_curr_parallel_handle(ompd_thread_handle_t*, ompd_parallel_handle_t**);
ompd_rc_t ompd_get_enclosing_parallel_handle(ompd_parallel_handle_t*, ompd_parallel_handle_t**);
ompd_rc_t ompd_get_task_parallel_handle(ompd_task_handle_t*, ompd_parallel_handle_t**);
ompd_rc_t ompd_rel_parallel_handle(ompd_parallel_handle_t*);
ompd_rc_t ompd_parallel_handle_compare(ompd_parallel_handle_t*, ompd_parallel_handle_t*, int*);
ompd_rc_t ompd_get_curr_task_handle(ompd_thread_handle_t*, ompd_task_handle_t**);
ompd_rc_t ompd_get_generating_task_handle(ompd_task_handle_t*, ompd_task_handle_t**);
ompd_rc_t ompd_get_scheduling_task_handle(ompd_task_handle_t*, ompd_task_handle_t**);
ompd_rc_t ompd_get_task_in_parallel(ompd_parallel_handle_t*, int, ompd_task_handle_t**);
ompd_rc_t ompd_rel_task_handle(ompd_task_handle_t*);
ompd_rc_t ompd_task_handle_compare(ompd_task_handle_t*, ompd_task_handle_t*, int*);
ompd_rc_t ompd_get_task_function(ompd_task_handle_t*, ompd_address_t*);
ompd_rc_t ompd_get_task_frame(ompd_task_handle_t*, ompd_frame_info_t*, ompd_frame_info_t*);
ompd_rc_t ompd_enumerate_states(ompd_address_space_handle_t*, ompd_word_t, ompd_word_t*,
                                const char**, ompd_word_t*);
ompd_rc_t ompd_get_state(ompd_thread_handle_t*, ompd_word_t*, ompd_wait_id_t*);
ompd_rc_t ompd_get_display_control_vars(ompd_address_space_handle_t*, const char* const**);
ompd_rc_t ompd_rel_display_control_vars(const char* const**);
ompd_rc_t ompd_enumerate_icvs(ompd_address_space_handle_t*, ompd_icv_id_t, ompd_icv_id_t*,
                              const char**, ompd_scope_t*, int*);
ompd_rc_t ompd_get_icv_from_scope(void*, ompd_scope_t, ompd_icv_id_t, ompd_word_t*);
ompd_rc_t ompd_get_icv_string_from_scope(void*, ompd_scope_t, ompd_icv_id_t, const char**);
ompd_rc_t ompd_get_tool_data(void*, ompd_scope_t, ompd_word_t*, ompd_address_t*);

#ifdef __cplusplus
}
#endif

#endif
