// Short-lived threads run nested regions of 64 threads at most, and the process stays near that.
// RUN: %build-host && env OMP_STACKSIZE=256K OMP_MAX_ACTIVE_LEVELS=2 %run
#include <glob.h>
#include <pthread.h>
#include <sched.h>
#include <stdint.h>

#include "check.h"

static void* nest(void* seed) {
#pragma omp parallel num_threads(1 + (uintptr_t)seed % 4)
#pragma omp parallel num_threads(1 + (uintptr_t)seed / 5 % 4)
  sched_yield();
  return NULL;
}

int main(void) {
  for (uintptr_t round = 0; round < 300; round++) {
    pthread_t threads[4];
    for (int i = 0; i < 4; i++) pthread_create(&threads[i], NULL, nest, (void*)(7 * round + i));
    for (int i = 0; i < 4; i++) pthread_join(threads[i], NULL);
  }
  glob_t threads;
  CHECK_EQ(glob("/proc/self/task/*", 0, NULL, &threads), 0);
  CHECK(threads.gl_pathc <= 128);
}
