// The integer and pointer-returning math functions of the C library work in a kernel.
// UNSUPPORTED: fake-hsa
// RUN: %build-offload && %run
#define _GNU_SOURCE
#include <math.h>
#include <stdlib.h>

static double mix(int i) {
  double whole, s, c;
  int exponent;
  double part = modf(i * 0.37, &whole), mantissa = frexp(i + 0.5, &exponent);
  sincos(i * 0.1, &s, &c);
  return abs(i) + labs(3L * i) + part + 2 * whole + mantissa + exponent + s * c + lround(i * 0.3) +
         erf(i * 0.1) + tgamma(1.5 + abs(i) % 4) + cbrt(i) + hypot(i, 2) + ldexp(1, i % 5) +
         isnan(s) + fmod(i, 2.5);
}

int main(void) {
  double got[41];
#pragma omp target teams distribute parallel for map(from : got)
  for (int i = -20; i <= 20; i++) got[i + 20] = mix(i);
  for (int i = -20; i <= 20; i++)
    if (!(fabs(got[i + 20] - mix(i)) < 1e-9)) return 1;
  return 0;
}
