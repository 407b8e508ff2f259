// On every rank the thread that started MPI finalises it, whichever threads use the devices and
// exit. A library that grants too low a level of threading is refused.
// RUN: %{mpicc} -shared -fPIC %S/Inputs/watch_threads.c -o %t.so
// RUN: %cc -fopenmp %offload-flags -shared -fPIC -DLIBRARY %s -o %t.library
// RUN: %build-offload
// DEFINE: %{job} = %{mpirun} 2 env LD_PRELOAD=%t.so
// RUN: %{job} %{run} %t ended | FileCheck %s
// RUN: %{job} %{run} %t busy | FileCheck %s
// RUN: %{job} %{run} %t %t.library | FileCheck %s
// CHECK-COUNT-2: finalised by the main thread
// RUN: not %{job} DENY_THREADS=1 %{run} %t ended 2>&1 | FileCheck %s --check-prefix DENIED
// DENIED: error: this MPI library does not grant MPI_THREAD_SERIALIZED
#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void* offload(void* for_ever) {
  const int stays = for_ever != NULL;
#pragma omp target firstprivate(stays)
  while (stays) pause();
  return NULL;
}

#ifdef LIBRARY
// The loader's lock is held here, so no other thread could start MPI.
__attribute__((constructor)) static void on_load(void) { offload(NULL); }
#else
int main(int argc, char** argv) {
  pthread_t other;
  if (argc != 2) return 1;
  if (strcmp(argv[1], "ended") == 0) {  // The thread that asked for a device first is long gone.
    pthread_create(&other, NULL, offload, NULL);
    return pthread_join(other, NULL);
  }
  if (strcmp(argv[1], "busy") == 0) {  // The serving rank's first thread never comes back.
    offload(NULL);
    pthread_create(&other, NULL, offload, &other);
    return usleep(200000);
  }
  return dlopen(argv[1], RTLD_NOW) == NULL;
}
#endif
