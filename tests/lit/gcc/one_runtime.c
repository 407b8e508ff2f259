// Python's threadpoolctl counts runtimes by the names of the real files, and must find one.
// RUN: %build-gcc && %run-gcc
// RUN: %build-offload && %run
#define _GNU_SOURCE
#include <link.h>
#include <omp.h>
#include <stdlib.h>
#include <string.h>

#include "check.h"

static int count_runtime(struct dl_phdr_info* object, size_t size, void* count) {
  const char* path = realpath(object->dlpi_name, NULL);
  if (path == NULL) return 0;
  *(int*)count += strstr(path, "/libomp") || strstr(path, "/libgomp") || strstr(path, "/libiomp");
  return 0;
}

int main(void) {
  int count = 0;
  CHECK(omp_get_max_threads() > 0);
  dl_iterate_phdr(count_runtime, &count);
  CHECK_EQ(count, 1);
}
