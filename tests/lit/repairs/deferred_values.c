// A firstprivate array of target nowait has the values it had when the construct was met.
// RUN: %build-offload && %run
// RUN: %needs deferred_values cpu -O2
#include <stdio.h>
#include <unistd.h>
int main(void) {
  int a[4], r[8] = {0}, bad = 0;
  for (int k = 0; k < 8; k++) {
    a[0] = k;
#pragma omp target nowait firstprivate(a, k) map(from : r[k : 1])
    r[k] = a[0];
  }
#pragma omp taskwait
  for (int k = 0; k < 8; k++) bad += r[k] != k;
  printf("%d of 8 wrong\n", bad);
  return bad != 0;
}
