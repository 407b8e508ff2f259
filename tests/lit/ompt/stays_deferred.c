// Neither callbacks nor tracing make a deferred region wait: its kernel ends only when the host,
// which has gone on, says so. Its end has the data that the tool gave its begin.
// RUN: %build-offload && %run
#define TOOL_IS_ASYNCHRONOUS
#include "tool.h"

#pragma omp requires unified_shared_memory

static _Atomic int has_ended, buffers;

static void on_target(ompt_target_t kind, ompt_scope_endpoint_t at, int device, ompt_data_t* task,
                      ompt_data_t* target_task, ompt_data_t* target, const void* code) {
  CHECK_EQ(kind, ompt_target_nowait);
  CHECK_EQ(target_task->value, 5);
  CHECK_EQ(target->value, at == ompt_scope_begin ? 0 : 6);
  target->value = 6;
  has_ended = at == ompt_scope_end;
}

static void on_submit(ompt_scope_endpoint_t at, ompt_data_t* target, ompt_id_t* id,
                      unsigned teams) {
  CHECK_EQ(target->value, 6);
  if (at == ompt_scope_end) CHECK_EQ(*id, 7);
  *id = 7;
}

static void on_task(ompt_data_t* parent, const ompt_frame_t* frame, ompt_data_t* task, int flags,
                    int has_dependences, const void* code) {
  CHECK(flags & ompt_task_target);
  task->value = 5;
}

static ompt_record_ompt_t record;

static void lend(int device, ompt_buffer_t** buffer, size_t* bytes) {
  *buffer = &record;
  *bytes = sizeof record;
}

static void take(int device, ompt_buffer_t* buffer, size_t bytes, ompt_buffer_cursor_t cursor,
                 int is_ours) {
  buffers++;
}

static void on_device(int number, const char* type, ompt_device_t* device,
                      ompt_function_lookup_t look_up, const char* documentation) {
  CALL(ompt_set_trace_ompt)(device, 1, ompt_callback_target_submit);
  CALL(ompt_start_trace)(device, lend, take);
}

static int initialize_tool(void) {
  SET(device_initialize, on_device);
  SET(task_create, on_task);
  SET(target_emi, on_target);
  SET(target_submit_emi, on_submit);
  return 1;
}

static void finalize_tool(void) {}

int main(void) {
  int may_end = 0;
  int* shared = &may_end;
#pragma omp target nowait
  while (!__atomic_load_n(shared, __ATOMIC_ACQUIRE)) {
  }
  CHECK(!has_ended && buffers == 0);
  __atomic_store_n(shared, 1, __ATOMIC_RELEASE);
#pragma omp taskwait
  CHECK(has_ended && buffers == 1);
  CHECK(record.target_id == 6 && record.record.target_kernel.host_op_id == 7);
}
