// A matrix reached through a pointer to a variable-length row must be usable in `teams distribute`
// with an inner `parallel for`.
// RUN: %build-offload && %run
// RUN: %needs pointers_to_variable_rows sim -O2
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char** argv) {
  int rows = argc + 3, width = argc + 7;
  double (*grid)[width] = calloc(rows, sizeof *grid);
#pragma omp target teams distribute map(tofrom : grid[0 : rows][0 : width])
  for (int r = 0; r < rows; r++)
#pragma omp parallel for
    for (int c = 0; c < width; c++) grid[r][c] = r * 10 + c;
#pragma omp target map(tofrom : grid[0 : rows][0 : width])
  grid[3][2] += (*grid)[1] - 1;
  printf("got %g, want 32\n", grid[3][2]);
  return grid[3][2] != 32;
}
