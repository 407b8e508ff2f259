// A declare target global that is the variable of a parallel for is private to each thread.
// RUN: %build-offload && %run
// RUN: %needs private_globals cpu -O2
#include <stdio.h>
#define N 1024
#pragma omp begin declare target
int a[N], count, i;
void work(void) {
#pragma omp parallel for
  for (i = 0; i < N; i++) a[i] = 5;
  for (i = 0; i < N; i++)
    if (a[i] == 5) count++;
}
#pragma omp end declare target
int main(void) {
#pragma omp target
  work();
#pragma omp target update from(count)
  printf("got %d, expected %d\n", count, N);
  return count != N;
}
