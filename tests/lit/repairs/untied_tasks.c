// Untied tasks with local arrays, children and taskwait compute the right sum.
// RUN: %build-host && %run
// RUN: %needs untied_tasks host -O2
#include <alloca.h>
#include <stdio.h>
static int walk(int depth) {
  int total = 0;
  if (!depth) return 1;
  for (int k = 0; k < 3; k++) {
#pragma omp task untied shared(total)
    {
      int* cells = alloca(64 * sizeof(int));
      for (int i = 0; i < 64; i++) cells[i] = depth;
      int below = 0;
#pragma omp task untied shared(below)
      below = walk(depth - 1);
#pragma omp taskwait
#pragma omp atomic
      total += below + (cells[63] != depth) * 1000;
    }
  }
#pragma omp taskwait
  return total;
}
int main(void) {
  int r;
#pragma omp parallel
#pragma omp single
  r = walk(5);
  printf("got %d, expected 243\n", r);
  return r != 243;
}
