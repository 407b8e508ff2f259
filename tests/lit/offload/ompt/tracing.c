// Device tracing: each operation has one record, and no record is lost without a word.
// RUN: %build-offload
// RUN: %run records 2>&1 | count 0
// RUN: %run control 2>&1 | count 0
// RUN: %run exit 2>&1 | FileCheck %s --check-prefix=EXIT
// RUN: %run refused 2>&1 | FileCheck %s --check-prefix=LOST
// RUN: %run tiny 2>&1 | FileCheck %s --check-prefix=LOST
// EXIT: 5 records at the end
// LOST: gantry: warning: a trace record of device 0 is lost, because the tool gave no buffer
// LOST: gantry: warning: in all, 5 trace records of device 0 were lost
#define TOOL_IS_ASYNCHRONOUS
#include <omp.h>
#include <string.h>

#include "tool.h"

enum { kMost = 256, kCount = 4096, kKernel = 0, kChain = 8 };

typedef struct {
  ompt_id_t id, target;
  int kind;
  size_t bytes;
  double began, ended;
} Operation;

static Operation operations[kMost];
static ompt_record_ompt_t records[kMost];
static _Atomic int operation_count, record_count, lent, targets;
static size_t buffer_bytes = 3 * sizeof(ompt_record_ompt_t);
static int is_finalized, prints_at_end;
static ompt_device_t* device;
static ompt_function_lookup_t tracing;
#define TRACE(name) ((name##_t)tracing(#name))

static Operation* find(ompt_id_t id) {
  for (int i = 0; i < operation_count; i++) {
    if (operations[i].id == id) return &operations[i];
  }
  return NULL;
}

static void note(ompt_scope_endpoint_t at, ompt_id_t id, ompt_id_t target, int kind, size_t bytes) {
  if (at == ompt_scope_begin) {
    operations[operation_count++] = (Operation){id, target, kind, bytes, omp_get_wtime(), 0};
  } else {
    find(id)->ended = omp_get_wtime();
  }
}

static void on_target(ompt_target_t kind, ompt_scope_endpoint_t at, int number, ompt_data_t* task,
                      ompt_data_t* target_task, ompt_data_t* target, const void* code) {
  if (at == ompt_scope_begin) target->value = ++targets;
}

static void on_data(ompt_scope_endpoint_t at, ompt_data_t* target_task, ompt_data_t* target,
                    ompt_id_t* id, ompt_target_data_op_t kind, void* from, int from_device,
                    void* to, int to_device, size_t bytes, const void* code) {
  note(at, *id, target->value, kind, bytes);
}

static void on_submit(ompt_scope_endpoint_t at, ompt_data_t* target, ompt_id_t* id,
                      unsigned teams) {
  note(at, *id, target->value, kKernel, 0);
}

static void lend(int number, ompt_buffer_t** buffer, size_t* bytes) {
  *bytes = buffer_bytes;
  *buffer = buffer_bytes > 0 ? malloc(buffer_bytes) : NULL;
  if (*buffer != NULL) lent++;
}

static void take(int number, ompt_buffer_t* buffer, size_t bytes, ompt_buffer_cursor_t cursor,
                 int is_ours) {
  CHECK(number == 0 && is_ours && !is_finalized);
  for (int has_record = bytes > 0; has_record;
       has_record = TRACE(ompt_advance_buffer_cursor)(device, buffer, bytes, cursor, &cursor)) {
    CHECK_EQ(TRACE(ompt_get_record_type)(buffer, cursor), ompt_record_ompt);
    records[record_count++] = *TRACE(ompt_get_record_ompt)(buffer, cursor);
  }
  free(buffer);
  lent--;
}

static void on_device(int number, const char* type, ompt_device_t* given,
                      ompt_function_lookup_t look_up_tracing, const char* documentation) {
  device = given;
  tracing = look_up_tracing;
  CHECK(TRACE(ompt_get_device_num_procs)(device) > 0);
  CHECK_EQ(TRACE(ompt_set_trace_ompt)(device, 1, ompt_callback_target_data_op), ompt_set_always);
  CHECK_EQ(TRACE(ompt_set_trace_ompt)(device, 1, ompt_callback_target_submit), ompt_set_always);
  CHECK_EQ(TRACE(ompt_set_trace_ompt)(device, 1, ompt_callback_work), ompt_set_never);
  CHECK_EQ(TRACE(ompt_start_trace)(device, lend, take), 1);
}

static int initialize_tool(void) {
  SET(device_initialize, on_device);
  SET(target_emi, on_target);
  SET(target_data_op_emi, on_data);
  SET(target_submit_emi, on_submit);
  return 1;
}

static void finalize_tool(void) {
  CHECK_EQ(lent, 0);
  is_finalized = 1;
  if (prints_at_end) printf("%d records at the end\n", record_count);
}

static int values[kCount];

// Allocates, copies to the device, runs a kernel, copies back and frees.
static void five_operations(void) {
#pragma omp target teams distribute parallel for num_teams(2) map(values)
  for (int i = 0; i < kCount; i++) values[i]++;
}

static int flushed_count(void) {
  CHECK_EQ(TRACE(ompt_flush_trace)(device), 1);
  CHECK_EQ(lent, 0);
  return record_count;
}

static double seconds(ompt_device_time_t time) { return TRACE(ompt_translate_time)(device, time); }

static void match_records_with_operations(void) {
  CHECK_EQ(flushed_count(), operation_count);
  ompt_device_time_t last_kernel_end = 0;
  for (int i = 0; i < record_count; i++) {
    const ompt_record_ompt_t* record = &records[i];
    const ompt_record_target_kernel_t* kernel = &record->record.target_kernel;
    const ompt_record_target_data_op_t* data = &record->record.target_data_op;
    const int is_kernel = record->type == ompt_callback_target_submit;
    Operation* operation = find(is_kernel ? kernel->host_op_id : data->host_op_id);
    CHECK(operation != NULL && operation->target == record->target_id);
    CHECK_EQ(operation->kind, is_kernel ? kKernel : data->optype);
    const ompt_device_time_t end = is_kernel ? kernel->end_time : data->end_time;
    const double rounding = 1e-8;
    CHECK(operation->began - rounding <= seconds(record->time) && record->time <= end);
    CHECK(seconds(end) <= operation->ended + rounding);
    operation->id = ompt_id_none;  // A second record would not find it.
    if (!is_kernel) {
      CHECK_EQ(operation->bytes, data->bytes);
      continue;
    }
    CHECK(kernel->requested_num_teams == 2 && kernel->granted_num_teams == 2);
    CHECK(record->time >= last_kernel_end);  // Each kernel here depends on the one before.
    last_kernel_end = end;
  }
}

static void test_records(void) {
  five_operations();
  CHECK_EQ(operation_count, 5);
#pragma omp target enter data map(to : values) nowait depend(out : values)
  for (int link = 0; link < kChain; link++) {
#pragma omp target teams distribute parallel for num_teams(2) nowait depend(inout : values)
    for (int i = 0; i < kCount; i++) values[i]++;
  }
#pragma omp target exit data map(from : values) nowait depend(inout : values)
#pragma omp taskwait
  CHECK_EQ(values[kCount - 1], 1 + kChain);
  CHECK_EQ(operation_count, 5 + 4 + kChain);

  void* block = omp_target_alloc(100, 0);
  omp_target_memset(block, 0, 100, 0);
  omp_target_memcpy(block, values, 60, 0, 0, 0, omp_get_initial_device());
  omp_target_memcpy_async(values, block, 40, 0, 0, omp_get_initial_device(), 0, 0, NULL);
#pragma omp taskwait
  omp_target_free(block, 0);
  const Operation* routines = &operations[5 + 4 + kChain];
  CHECK_EQ(operations + operation_count - routines, 5);
  CHECK(routines[0].kind == ompt_target_data_alloc && routines[0].bytes == 100);
  CHECK(routines[1].kind == ompt_target_data_memset && routines[1].bytes == 100);
  CHECK(routines[2].kind == ompt_target_data_transfer_to_device && routines[2].bytes == 60);
  CHECK(routines[3].kind == ompt_target_data_transfer_from_device_async && routines[3].bytes == 40);
  CHECK_EQ(routines[4].kind, ompt_target_data_delete);
  match_records_with_operations();
  CHECK(records[record_count - 1].time <= TRACE(ompt_get_device_time)(device));
}

static void test_control(void) {
  five_operations();
  CHECK_EQ(record_count, 3);  // A full buffer comes back at once.
  CHECK_EQ(flushed_count(), 5);
  CHECK_EQ(TRACE(ompt_pause_trace)(device, 1), 1);
  five_operations();
  CHECK_EQ(flushed_count(), 5);
  CHECK_EQ(TRACE(ompt_pause_trace)(device, 0), 1);
  buffer_bytes = sizeof(ompt_record_ompt_t);
  five_operations();
  CHECK_EQ(record_count, 10);

  buffer_bytes = 100 * sizeof(ompt_record_ompt_t);
  TRACE(ompt_set_trace_ompt)(device, 0, ompt_callback_target_data_op);
  TRACE(ompt_set_trace_ompt)(device, 1, ompt_callback_target_emi);
  five_operations();
  CHECK_EQ(TRACE(ompt_stop_trace)(device), 1);
  CHECK(record_count == 13 && lent == 0 && records[11].type == ompt_callback_target_submit);
  CHECK(records[10].type == ompt_callback_target_emi && records[10].target_id == targets);
  CHECK_EQ(records[10].record.target.endpoint, ompt_scope_begin);
  CHECK_EQ(records[12].record.target.endpoint, ompt_scope_end);
  five_operations();
  CHECK_EQ(flushed_count(), 13);
  CHECK_EQ(TRACE(ompt_start_trace)(device, lend, take), 1);
  five_operations();
  CHECK_EQ(flushed_count(), 16);
}

int main(int count, char** arguments) {
  const char* test = arguments[count - 1];
  if (strcmp(test, "records") == 0) {
    test_records();
  } else if (strcmp(test, "control") == 0) {
    test_control();
  } else if (strcmp(test, "exit") == 0) {
    prints_at_end = 1;
#pragma omp target map(values) nowait
    values[0]++;
  } else {
    buffer_bytes = strcmp(test, "tiny") == 0 ? sizeof(ompt_record_ompt_t) - 1 : 0;
    five_operations();
    CHECK(values[0] == 1 && record_count == 0);
  }
}
