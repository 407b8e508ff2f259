// A nowait section map whose pointer has gone out of scope does not disturb data that later has the
// pointer's address.
// RUN: %build-offload && %run
#include <stdio.h>
#include <unistd.h>
static int data[16], gate;
__attribute__((noinline)) static void enter(int* q) {
  int* p = q;
#pragma omp target enter data nowait depend(inout : gate) map(to : p[0 : 16])
}
__attribute__((noinline)) static int later(void) {
  long out[64];  // covers the dead pointer's slot, and is mapped before its first write
  int bad = 0;
#pragma omp target data map(from : out)
  {
#pragma omp taskwait
#pragma omp target
    for (int i = 0; i < 64; i++) out[i] = 1000 + i;
  }
  for (int i = 0; i < 64; i++) bad += out[i] != 1000 + i;
  return bad;
}
int main(void) {
#pragma omp target nowait depend(out : gate)
  for (volatile int i = 0; i < 30000000; i++) {
  }
  enter(data);
  int bad = later();
  printf("%d wrong elements\n", bad);
  return bad != 0;
}
