// Heat spreads through a plate. This is the serial program that docs/tutorial.md takes to a GPU.
#include <stdio.h>

enum { kSide = 512, kSteps = 10 };
static double heat[kSide][kSide], next[kSide][kSide];

int main(void) {
  double total = 0;
  for (int x = 0; x < kSide; x++) heat[0][x] = 64;
  for (int step = 0; step < kSteps; step++) {
    for (int y = 1; y < kSide - 1; y++)
      for (int x = 0; x < kSide; x++) next[y][x] = (heat[y - 1][x] + heat[y + 1][x]) / 2;
    for (int row = 1; row < kSide - 1; row++)
      for (int x = 0; x < kSide; x++) {
        heat[row][x] = next[row][x];
        total += next[row][x];
      }
  }
  printf("total %.0f\n", total);
}
