// The child of a fork computes right sums, though its new threads get the stacks of threads that
// had deferred work under way.
// REQUIRES: hosted
// UNSUPPORTED: remote, sanitize-thread
// RUN: %build-offload && %run

#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#include "device.h"

enum { kThreads = 3, kCount = 100 };

static void* sum_in_background(void* seed) {
  for (long round = 0; round < 6; round++) {
    const long base = (long)seed + round;
    long sum = 0, values[kCount];
    for (int i = 0; i < kCount; i++) values[i] = base;
#pragma omp target enter data map(to : values) nowait depend(out : values)
#pragma omp target teams distribute reduction(+ : sum) nowait depend(inout : values)
    for (int i = 0; i < kCount; i++) sum += values[i];
#pragma omp target exit data map(delete : values) nowait depend(in : values)
#pragma omp taskwait
    CHECK_EQ(sum, kCount * base);
  }
  return NULL;
}

static void start(pthread_t* threads, long seed) {
  for (int i = 0; i < kThreads; i++)
    pthread_create(&threads[i], NULL, sum_in_background, (void*)(seed + i));
}

static void join(const pthread_t* threads) {
  for (int i = 0; i < kThreads; i++) pthread_join(threads[i], NULL);
}

int main(void) {
  require_device();
  for (long round = 0; round < 60; round++) {
    pthread_t threads[kThreads];
    start(threads, round);
    sum_in_background(NULL);
    const pid_t child = fork();
    if (child == 0) {
      start(threads, -1000);
      join(threads);
      _exit(0);
    }
    int status = -1;
    waitpid(child, &status, 0);
    CHECK_EQ(status, 0);
    join(threads);
  }
}
