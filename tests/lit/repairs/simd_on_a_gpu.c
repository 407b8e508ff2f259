// `simd` on a GPU brings no warning from the optimiser.
// REQUIRES: cpu-device
// RUN: %cc -fopenmp --offload-arch=sim -O2 -Werror %s -o %t 2>&1 | count 0
// RUN: env GANTRY_DEVICES=sim %timeout %t
int main(void) {
  int squares[100];
#pragma omp target simd map(from : squares)
  for (int i = 0; i < 100; i++) squares[i] = i * i;
  return squares[99] != 99 * 99;
}
