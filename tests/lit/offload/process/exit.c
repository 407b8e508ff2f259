// A normal end completes the deferred regions and the tasks behind them. exit with another status
// keeps that status and does not wait, even for a kernel that never ends.
// REQUIRES: cpu-device
// RUN: %build-offload
// RUN: %run return | FileCheck %s
// RUN: %run exit | FileCheck %s
// RUN: %if remote %{ sh -c '%run endless; test $? = 8' %} %else %{ \
// RUN:   %if synchronous-tool %{ true %} %else %{ %run fail %} %}
// CHECK: 50 regions ran

#include <string.h>
#include <unistd.h>

#include "check.h"
#include "device.h"
#include "process.h"

static int count;

static void start_regions(void) {
  for (int i = 0; i < 50; i++) {
#pragma omp target nowait map(tofrom : count) depend(inout : count)
    {
      usleep(200);
      count++;
    }
  }
}

static void fail_among_regions(void) {
  start_regions();
  usleep(2000);
  exit(7);
}

static void fail_beside_endless_region(void) {
#pragma omp target nowait
  for (;;) usleep(1000);
  usleep(2000);
  exit(8);
}

int main(int argc, char** argv) {
  CHECK_EQ(argc, 2);
  if (strcmp(argv[1], "fail") == 0) {
    for (int round = 0; round < 10; round++) CHECK_EQ(status_of_child(fail_among_regions), 7);
    CHECK_EQ(status_of_child(fail_beside_endless_region), 8);
    return 0;
  }
  require_device();
  if (strcmp(argv[1], "endless") == 0) fail_beside_endless_region();
  start_regions();
#pragma omp task depend(in : count)
  printf("%d regions ran\n", count);
  if (strcmp(argv[1], "exit") == 0) exit(0);
}
