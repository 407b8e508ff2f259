// A function that is not inlined, and writes a declare target variable through a pointer, is
// called.
// RUN: %build-offload && %run
// RUN: %needs writes_through_arguments sim -O2
#include "check.h"

int first, second;
#pragma omp declare target(first, second)

__attribute__((noinline)) static void add(int* sum, int more) { *sum += more; }

int main(int count, char** words) {
  int result = 0;
#pragma omp target map(result)
  {
    add(&first, count);
    add(&second, 20);
    result = first + second;
  }
  CHECK_EQ(result, 21);
}
