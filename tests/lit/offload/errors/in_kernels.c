// What the device runtime cannot do ends the program with the cause, the team and the thread.
// REQUIRES: gpu
// RUN: %build-offload -g0
// RUN: not %run assert 2>&1 | FileCheck %s --check-prefix=ASSERT
// RUN: not %run twice 2>&1 | FileCheck %s --check-prefix=TWICE
// RUN: env GANTRY_GPU_HEAP_SIZE=' 1 m' not %run heap 2>&1 | FileCheck %s --check-prefix=HEAP
// RUN: env GANTRY_GPU_HEAP_SIZE=8M %run heap
// RUN: not %run lock 2>&1 | FileCheck %s --check-prefix=LOCK
// RUN: not %run event 2>&1 | FileCheck %s --check-prefix=EVENT
// RUN: not %run directive 2>&1 | FileCheck %s --check-prefix=DIRECTIVE

#include <assert.h>
#include <omp.h>
#include <string.h>

#include "device.h"

static void failed_assertion(void) {
#pragma omp target teams distribute parallel for num_teams(4) thread_limit(8)
  for (int i = 0; i < 32; i++) assert(i != 21);
  // ASSERT: gantry: error: device 0 failed: {{.*}}in_kernels.c:[[@LINE-1]]: assertion 'i != 21' failed in {{.*}}failed_assertion{{.*}} (team 2, thread 5)
}

static void double_free(void) {
#pragma omp target
  {
    void* volatile block = malloc(1000);
    free(block);
    free(block);
  }
  // TWICE: a block was freed twice
}

static void full_heap(void) {
  int sum = 0;
#pragma omp target map(tofrom : sum)
  {
    int values[1 << 20];
#pragma omp parallel for
    for (int i = 0; i < 100; i++) values[i] = i;
    sum = values[99];
  }
  CHECK_EQ(sum, 99);
  // HEAP: the device's heap of 1 MiB lacks 419{{[0-9]+}} bytes for a variable that threads may share; raise GANTRY_GPU_HEAP_SIZE
}

static void own_lock(void) {
#pragma omp target
  {
    omp_lock_t lock;
    omp_init_lock(&lock);
    omp_set_lock(&lock);
    omp_set_lock(&lock);
  }
  // LOCK: waits for a lock or a critical section that it holds itself
}

static void unfulfilled_event(void) {
#pragma omp target
  {
    omp_event_handle_t event = 0;
#pragma omp task detach(event)
    {
    }
#pragma omp taskwait
  }
  // EVENT: nothing is left to fulfil its event
}

static void error_directive(void) {
#pragma omp target
  {
#pragma omp error at(execution) severity(warning) message("100% sure?")
#pragma omp error at(execution) message("%s is not a format")
  }
  // DIRECTIVE: gantry: warning: 100% sure?
  // DIRECTIVE: gantry: error: device 0 failed: %s is not a format
}

int main(int count, char** arguments) {
  CHECK_EQ(count, 2);
  require_device();
  if (strcmp(arguments[1], "assert") == 0) failed_assertion();
  if (strcmp(arguments[1], "twice") == 0) double_free();
  if (strcmp(arguments[1], "heap") == 0) full_heap();
  if (strcmp(arguments[1], "lock") == 0) own_lock();
  if (strcmp(arguments[1], "event") == 0) unfulfilled_event();
  if (strcmp(arguments[1], "directive") == 0) error_directive();
}
