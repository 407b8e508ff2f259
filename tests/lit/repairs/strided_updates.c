// A `target update` of a section with gaps copies exactly its elements, whatever its shape.
// RUN: %build-offload && %run
// RUN: %needs strided_updates cpu -O2
#include <string.h>

#include "check.h"

static struct {
  int cube[4][5][6];
  int first[8], second[8];
} data, expected, seen;

static void clear(void) {
  memset(&expected, 0, sizeof data);
  data = expected;
#pragma omp target update to(data)
  for (size_t i = 0; i < sizeof data / sizeof(int); i++) ((int*)&data)[i] = i + 1;
}

static void expect(int i, int ni, int di, int j, int nj, int dj, int k, int nk, int dk) {
  for (int a = i; a < i + ni * di; a += di)
    for (int b = j; b < j + nj * dj; b += dj)
      for (int c = k; c < k + nk * dk; c += dk) expected.cube[a][b][c] = data.cube[a][b][c];
}

static void compare(int line) {
#pragma omp target map(from : seen)
  seen = data;
  CHECK_EQ(memcmp(&seen, &expected, sizeof data) == 0 ? line : 0, line);
  clear();
}

int main(int one, char** words) {
#pragma omp target enter data map(alloc : data)
  clear();
#pragma omp target update to(data.cube[2][1][1 : 3 : 2])
  expect(2, 1, 1, 1, 1, 1, 1, 3, 2);
  compare(__LINE__);
#pragma omp target update to(data.cube[1 : 2 : 2][3][0 : 2 : 3])
  expect(1, 2, 2, 3, 1, 1, 0, 2, 3);
  compare(__LINE__);
#pragma omp target update to(data.cube[one : 2 : one + 1][0 : 4][2])
  expect(1, 2, 2, 0, 4, 1, 2, 1, 1);
  compare(__LINE__);
#pragma omp target update to(data.cube[1 : 2][1 : 2][ : ]) depend(inout : data)
  expect(1, 2, 1, 1, 2, 1, 0, 6, 1);
  compare(__LINE__);

  int (*rows)[6 * one] = data.cube[1];
#pragma omp target update to(rows[1 : 2 : 3][2 : 3]) nowait
#pragma omp taskwait
  expect(1, 1, 1, 1, 2, 3, 2, 3, 1);
  compare(__LINE__);

#pragma omp target update to(data.first[0 : 4 : 2], data.second[1 : 4 : 2])
  for (int i = 0; i < 8; i += 2) {
    expected.first[i] = data.first[i];
    expected.second[i + 1] = data.second[i + 1];
  }
  compare(__LINE__);
}
