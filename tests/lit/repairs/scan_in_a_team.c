// A scan on a 'for' inside its own 'parallel' gives every element its exclusive prefix sum.
// RUN: %build-host && %run
// RUN: %needs scan_in_a_team host -O2
#include <stdio.h>

int main(void) {
  int start[100], running = 0, bad = 0;
#pragma omp parallel num_threads(4)
  {
#pragma omp for reduction(inscan, + : running)
    for (int i = 0; i < 100; i++) {
      start[i] = running;
#pragma omp scan exclusive(running)
      running += i + 1;
    }
  }
  for (int i = 0; i < 100; i++)
    if (start[i] != i * (i + 1) / 2 && !bad++)
      printf("start[%d] is %d, not %d\n", i, start[i], i * (i + 1) / 2);
  return bad || running != 5050;
}
