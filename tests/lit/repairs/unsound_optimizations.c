// Each level of a recursive function has its own local, though a parallel region shares it.
// RUN: %build-offload && %run
// RUN: %needs unsound_optimizations sim -O2
#include <stdio.h>
#pragma omp declare target
int walk(int depth) {
  int mine = depth;
#pragma omp parallel num_threads(2)
  {
#pragma omp master
    mine += 100;
  }
  int below = depth > 0 ? walk(depth - 1) : 0;
  return below + mine;
}
#pragma omp end declare target
int main(int argc, char** argv) {
  int r = 0, depth = argc + 2;
#pragma omp target map(from : r)
  r = walk(depth);
  printf("got %d, expected 406\n", r);
  return r != 406;
}
