// A local variable that a region shares keeps its alignment.
// RUN: %build-offload && %run
// RUN: %needs aligned_variables sim -O2
#include <cstdint>

#include "check.h"

int main() {
  int wrong = 0;
#pragma omp target map(wrong)
  {
    char before = 1;
    alignas(512) char aligned[3] = {};
#pragma omp parallel num_threads(2) reduction(+ : wrong)
    {
      const char* volatile address = aligned;
      wrong += reinterpret_cast<uintptr_t>(address) % 512 != 0 || before != 1;
    }
  }
  CHECK_EQ(wrong, 0);
}
