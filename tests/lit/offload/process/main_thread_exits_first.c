// After main has called pthread_exit, the process lasts as long as the program's other threads, and
// no longer, whichever thread started the driver and whatever threads that has of its own.
// UNSUPPORTED: sanitize-thread
// RUN: %build-offload && %run main | FileCheck %s && %run other | FileCheck %s
// CHECK: the process ended after 2 kernels

#include <pthread.h>
#include <string.h>
#include <unistd.h>

#include "check.h"
#include "device.h"

static pthread_t main_thread;
static int kernels = 0;

static void report_end(void) { printf("the process ended after %d kernels\n", kernels); }

static void launch(void) {
  require_device();
#pragma omp target map(tofrom : kernels)
  kernels++;
}

static void* outlive_main(void* is_first) {
  CHECK_EQ(pthread_join(main_thread, NULL), 0);
  if (is_first != NULL) launch();
  usleep(300000);  // Long enough to be overlooked, if it could be.
  launch();
  return NULL;
}

int main(int argc, char** argv) {
  CHECK_EQ(argc, 2);
  CHECK_EQ(atexit(report_end), 0);
  main_thread = pthread_self();
  const int is_main_first = strcmp(argv[1], "main") == 0;
  pthread_t other;
  CHECK_EQ(pthread_create(&other, NULL, outlive_main, is_main_first ? NULL : &kernels), 0);
  if (is_main_first) launch();
  pthread_exit(NULL);
}
