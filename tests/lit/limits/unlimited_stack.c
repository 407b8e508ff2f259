// Under `ulimit -s unlimited`, workers have room for what fits the main thread.
// RUN: %build-host
// RUN: bash -c 'ulimit -s unlimited || exit 0; %run'
#include <stdlib.h>

#include "check.h"

int main(int count, char** words) {
  const int size = 4000000 * count;
  double* field = calloc(size, sizeof *field);
#pragma omp parallel for num_threads(3) reduction(+ : field[0 : size])
  for (int i = 0; i < 3; i++) field[size - 1] += 1;
  CHECK_EQ(field[size - 1], 3);
}
