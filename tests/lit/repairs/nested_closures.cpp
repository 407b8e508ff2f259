// A lambda passed to a generic launcher sees the device copies of the pointers that it captured.
// RUN: %build-offload && %run
// RUN: %needs nested_closures sim -O2
#include <cstdio>
#include <vector>

template <class Body>
void each(int n, Body body) {
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++) body(i);
}

int main() {
  int n = 300, bad = 0;
  std::vector<int> in(n, 2), out(n, 0);
  int *x = in.data(), *y = out.data();
#pragma omp target data map(to : x[0 : n]) map(y[0 : n])
  {
    each(n, [=](int i) { y[i] += x[i] * i; });
    auto twice = [=](int i) { y[i] *= 2; };
    each(n, [=](int i) { twice(i); });
  }
  for (int i = 0; i < n; i++)
    if (y[i] != 4 * i && !bad++) std::printf("y[%d] is %d, not %d\n", i, y[i], 4 * i);
  return bad != 0;
}
