// omp_fulfill_event runs no successor on its caller, which may hold a lock.
// RUN: %build-offload && %run

#include <pthread.h>

#include "device.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static int try_lock(void) {
  const int error = pthread_mutex_lock(&lock);
  pthread_mutex_unlock(&lock);
  return error;
}

int main(void) {
  int (*volatile on_host)(void) = try_lock;
  int error = -1, value = 1;
  omp_event_handle_t event;
#pragma omp parallel num_threads(2)
#pragma omp single
  {
#pragma omp task detach(event) depend(out : error, value) if (0)
    {
    }
#pragma omp target nowait device(omp_get_initial_device()) depend(inout : error) map(error)
    error = on_host();
#pragma omp target nowait depend(inout : value) map(value)
    value++;
    pthread_mutex_lock(&lock);
    omp_fulfill_event(event);
    pthread_mutex_unlock(&lock);
  }
  CHECK_EQ(error, 0);
  CHECK_EQ(value, 2);
}
