// A virtual call on a mapped host object runs the device's version of the override (OpenMP 5.2).
// RUN: %build-offload && %run
// RUN: %needs virtual_calls sim -O2
#include <cstdio>

#pragma omp begin declare target
int gain = 1;
struct Filter {
  virtual int apply(int x) { return x; }
};
struct Amplifier : Filter {
  int offset = 2;
  int apply(int x) override { return gain * x + offset; }
};
#pragma omp end declare target

__attribute__((noinline)) int on_device(Filter* filter) {
  int result = 0;
#pragma omp target map(from : result)
  {
    gain = 10;
    result = filter->apply(4);
  }
  return result;
}

int main() {
  Amplifier amplifier;
  int result;
#pragma omp target data map(to : amplifier)
  result = on_device(&amplifier);
  if (result != 42) std::printf("got %d, not 42\n", result);
  return result != 42;
}
