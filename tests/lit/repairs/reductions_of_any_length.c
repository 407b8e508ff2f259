// Sections of run-time length are reduced: long, short, beside other variables, and in any kernel.
// RUN: %build-offload && %run
// RUN: %needs sections_of_any_length sim -O2
#include <stdlib.h>

#include "check.h"

static void histogram(int first, int bins) {
  long* counts = calloc(first + bins + 1, sizeof *counts);
  int* highest = calloc(bins + 1, sizeof *highest);
  double total = 0;
#pragma omp target teams distribute parallel for num_teams(3) thread_limit(40) \
    reduction(+ : total, counts[first : bins]) reduction(max : highest[0 : bins])
  for (int i = 0; i < 3 * bins; i++) {
    counts[first + i % bins] += 2;
    highest[i % bins] = i > highest[i % bins] ? i : highest[i % bins];
    total += 1;
  }
#pragma omp target teams distribute num_teams(2) reduction(+ : counts[first : bins])
  for (int round = 0; round < 2; round++) {
#pragma omp parallel for reduction(+ : counts[first : bins])
    for (int i = 0; i < bins; i++) counts[first + i]++;
  }
  CHECK_EQ(total, 3 * bins);
  for (int i = 0; i <= first + bins; i++)
    CHECK_EQ(counts[i], i >= first && i < first + bins ? 8 : 0);
  for (int i = 0; i < bins; i++) CHECK_EQ(highest[i], 2 * bins + i);
}

int main(void) {
  histogram(0, 12);
  histogram(3, 1100);
  histogram(1, 1);
}
