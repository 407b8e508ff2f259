// A target region with device(omp_initial_device) runs on the host.
// RUN: %build-offload && %run
// RUN: %needs initial_device cpu -O2
#include <omp.h>
#include <stdio.h>
int main(void) {
  int on_host = -1, device = omp_initial_device;
#pragma omp target device(device) map(from : on_host)
  on_host = omp_is_initial_device();
  printf("on host: %d, expected 1\n", on_host);
  return on_host != 1;
}
