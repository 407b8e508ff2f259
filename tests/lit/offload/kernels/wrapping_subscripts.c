// A 32-bit value that wraps around in the middle of a collapsed row is still extended rightly.
// RUN: %build-offload && %run
#include <stdint.h>

#include "check.h"

enum { kRows = 5, kColumns = 37 };

int main(int one, char** words) {
  const unsigned columns = kColumns * one, near_top = UINT32_MAX - 20 * one,
                 middle = INT32_MAX - 9 * one;
  int64_t up[kRows][kColumns], down[kRows][kColumns];
#pragma omp target teams distribute parallel for collapse(2) map(from : up, down)
  for (unsigned i = 0; i < kRows; i++)
    for (unsigned j = 0; j < columns; j++) {
      up[i][j] = (int64_t)(near_top + i + 3 * j) + (int)(middle + j);
      down[i][j] = (int64_t)(i + 7 - j) - (int)(middle + 30 - 2 * j);
    }
  for (volatile unsigned i = 0; i < kRows; i++)
    for (volatile unsigned j = 0; j < columns; j++) {
      CHECK_EQ(up[i][j], (int64_t)(near_top + i + 3 * j) + (int)(middle + j));
      CHECK_EQ(down[i][j], (int64_t)(i + 7 - j) - (int)(middle + 30 - 2 * j));
    }
}
