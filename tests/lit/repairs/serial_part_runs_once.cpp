// The serial part of a teams distribute loop runs on one thread, also after conversion to SPMD.
// RUN: %build-offload && %run
#include <complex>
#include <cstdio>
using C = std::complex<float>;
#pragma omp declare reduction(+ : C : omp_out += omp_in)
int main() {
  C in[100], rows[10], all(0);
  for (C& v : in) v = C(1, 1);
#pragma omp target teams distribute parallel for map(to : in) reduction(+ : all)
  for (int i = 0; i < 100; i++) all += in[i];
#pragma omp target teams distribute num_teams(2) map(to : in) map(from : rows)
  for (int r = 0; r < 10; r++) {
    C sum(0);
    const int first = r * 10, last = first + 10;
#pragma omp parallel for reduction(+ : sum)
    for (int c = first; c < last; c++) sum += in[c];
    rows[r] = sum;
  }
  int bad = all != C(100, 100);
  for (C v : rows) bad += v != C(10, 10);
  std::printf("%s: rows[0] = %g, expected 10\n", bad ? "FAIL" : "PASS", rows[0].real());
  return bad != 0;
}
