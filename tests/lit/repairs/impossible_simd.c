// `simd` brings no warning from the optimiser on a GPU, or for the loop that forks.
// REQUIRES: cpu-device
// RUN: %cc -fopenmp --offload-arch=sim -O2 -Werror %s -o %t 2>&1 | count 0
// RUN: env GANTRY_DEVICES=sim %timeout %t
// RUN: %cc -fopenmp --offload-arch=cpu -O2 -Werror %s -o %t 2>&1 | count 0
// RUN: env GANTRY_DEVICES=cpu %timeout %t
int main(void) {
  int squares[100];
#pragma omp target simd map(from : squares)
  for (int i = 0; i < 100; i++) squares[i] = i * i;
#pragma omp target teams distribute parallel for simd
  for (int i = 0; i < 100; i++) squares[i] += 1;
  return squares[99] != 99 * 99 + 1;
}
