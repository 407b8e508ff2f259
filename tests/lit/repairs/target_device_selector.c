// A metadirective's target_device={kind(any)} selector matches.
// RUN: %build-offload && %run
// RUN: %needs target_device_selector cpu -O2
#include <stdio.h>
int main(void) {
  int a[4] = {0};
#pragma omp metadirective when(target_device = {kind(any)} : target map(tofrom : a)) default( \
        target map(to : a))
  for (int i = 0; i < 4; i++) a[i] = 7;
  printf("got %d, expected 7\n", a[3]);
  return a[3] != 7;
}
