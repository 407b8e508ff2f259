// Deferred regions run while the host computes without ever entering the runtime, and so do their
// successors. Kernels here reach the host's counters through their addresses.
// REQUIRES: cpu-device, shared-memory
// UNSUPPORTED: synchronous-tool
// RUN: %build-offload && %run

#include <omp.h>

#include "check.h"
#include "device.h"
#include "team.h"

static void meets_host(void) {
  int counter = 0;
  int* arrived = &counter;
#pragma omp target nowait is_device_ptr(arrived)
  meet(arrived, 2);
  meet(arrived, 2);
#pragma omp taskwait
  CHECK_EQ(counter, 2);
}

static void chain_progresses(void) {
  int counter = 0;
  int* steps = &counter;
  for (int i = 0; i < 20; i++) {
#pragma omp target nowait is_device_ptr(steps) depend(inout : counter)
    if (peek(steps) == i) bump(steps);
  }
  await(steps, 20);
#pragma omp taskwait
}

static void devices_meet(void) {
  int counter = 0;
  int* arrived = &counter;
  const int devices = omp_get_num_devices();
  for (int device = 0; device < devices; device++) {
#pragma omp target nowait is_device_ptr(arrived) device(device)
    meet(arrived, devices);
  }
#pragma omp taskwait
  CHECK_EQ(counter, devices);
}

int main(void) {
  require_device();
  meets_host();
  chain_progresses();
  devices_meet();
  for (int threads = 1; threads <= 2; threads++) {
#pragma omp parallel num_threads(threads)
#pragma omp masked
    {
      meets_host();
      chain_progresses();
    }
  }
}
