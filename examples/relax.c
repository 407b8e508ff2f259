// One step of relaxation on a grid, with a loop that suits a CPU's threads and not a GPU's.
// docs/costs.md makes it fast: build with -DFAST.
#include <stdio.h>

enum { kSide = 1024 };
static _Alignas(256) float old[kSide][kSide], next[kSide][kSide];

static void relax(void) {
#ifdef FAST
#pragma omp target teams distribute parallel for collapse(2)
#else
#pragma omp target teams distribute parallel for
#endif
  for (int row = 1; row < kSide - 1; row++)
    for (int column = 0; column < kSide; column++)
      next[row][column] = (old[row - 1][column] + old[row + 1][column]) / 2;
}

int main(void) {
  for (int row = 0; row < kSide; row++) old[row][0] = (float)(row * row);
#pragma omp target data map(to : old) map(next)
  for (int step = 0; step < 10; step++) relax();
  printf("%g\n", next[3][0]);
}
