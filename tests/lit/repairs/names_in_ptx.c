// Kernels, functions and variables may have names in any alphabet.
// RUN: %build-offload && %run
// RUN: %if cuda-toolkit %{ %needs names_in_ptx sm_90 -O2 -g %}
#include "check.h"

#pragma omp begin declare target
double Δt = 2;
__attribute__((noinline)) double größe(double x) { return x * Δt; }
#pragma omp end declare target

void шаг(double* a) {
#pragma omp target teams distribute parallel for map(from : a[0 : 8])
  for (int i = 0; i < 8; i++) a[i] = größe(i);
}

int main(void) {
  double a[8];
  Δt = 3;
#pragma omp target update to(Δt)
  шаг(a);
  CHECK(a[7] == 21);
}
