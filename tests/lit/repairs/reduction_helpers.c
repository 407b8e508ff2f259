// Reductions of structs, arrays and small integers, whose sizes are no multiple of 8, or of 4.
// RUN: %build-offload && %run
// RUN: %needs reduction_helpers sim -O2
#include "check.h"

typedef struct {
  float x, y, z;
} Vector;
static inline Vector add(Vector a, Vector b) { return (Vector){a.x + b.x, a.y + b.y, a.z + b.z}; }
#pragma omp declare reduction(add:Vector : omp_out = add(omp_out, omp_in)) \
    initializer(omp_priv = {0})

int main(void) {
  Vector sum = {0};
  short shorts[7] = {0};
  char bytes[5] = {0};
  double bins[300] = {0}, total = 0;
#pragma omp target teams distribute parallel for num_teams(5) thread_limit(96) \
    reduction(add : sum) reduction(+ : shorts, bytes)
  for (int i = 0; i < 700; i++) {
    sum = add(sum, (Vector){1, 2, 3});
    shorts[i % 7] += i % 7;
    bytes[i % 5] += i < 50;
  }
  CHECK(sum.x == 700 && sum.y == 1400 && sum.z == 2100);
  for (int i = 0; i < 7; i++) CHECK_EQ(shorts[i], 100 * i);
  for (int i = 0; i < 5; i++) CHECK_EQ(bytes[i], 10);

#pragma omp target teams distribute reduction(+ : bins, total)
  for (int row = 0; row < 8; row++) {
#pragma omp parallel for reduction(+ : total)
    for (int j = 0; j < 64; j++) total += j;
    bins[row]++;
  }
  CHECK_EQ(total, 8 * 2016);
  CHECK_EQ(bins[3], 1);
}
