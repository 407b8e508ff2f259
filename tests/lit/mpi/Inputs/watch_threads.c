// Preloaded into every rank. It tells which thread finalises MPI, and can deny it threads.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

// NOLINTBEGIN(readability-identifier-naming)
int PMPI_Init_thread(int* count, char*** arguments, int wanted, int* granted) {
  __typeof__(&PMPI_Init_thread) real = dlsym(RTLD_NEXT, "PMPI_Init_thread");
  return real(count, arguments, getenv("DENY_THREADS") ? MPI_THREAD_FUNNELED : wanted, granted);
}

int MPI_Finalize(void) {
  int is_main = 0;
  MPI_Is_thread_main(&is_main);
  dprintf(STDOUT_FILENO, "finalised by %s thread\n", is_main ? "the main" : "another");
  return PMPI_Finalize();
}
// NOLINTEND(readability-identifier-naming)
