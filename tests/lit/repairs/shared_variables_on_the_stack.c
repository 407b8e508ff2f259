// With -g, workers reach a team's reduction variable.
// RUN: %build-offload -g && %run
// RUN: %needs shared_variables_on_the_stack sim -O0 -g
#include "check.h"

int main(void) {
  double total = 0;
#pragma omp target teams distribute reduction(+ : total)
  for (int row = 0; row < 8; row++) {
#pragma omp parallel for reduction(+ : total)
    for (int j = 0; j < 64; j++) total += j;
  }
  CHECK_EQ(total, 8 * 2016);
}
