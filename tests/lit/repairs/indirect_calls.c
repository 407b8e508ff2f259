// A call through a mapped struct's pointer to an indirect function runs the device's version.
// RUN: %build-offload && %run
// RUN: %needs indirect_calls sim -O2
#include <stdio.h>
int where = 1;
#pragma omp declare target(where)
int get(void) { return where; }
#pragma omp declare target enter(get) indirect
struct Ops {
  int (*f)(void);
};
int main(void) {
  struct Ops ops = {get};
  int r = 0;
  where = 2;  // the host's copy only
#pragma omp target map(to : ops) map(from : r)
  r = ops.f();
  printf("got %d, expected 1\n", r);
  return r != 1;
}
