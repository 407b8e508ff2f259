// The loops that the speed passes rewrite, at sizes, steps and types that try their edges.
// RUN: %build-offload && %run
#include <omp.h>
#include <string.h>

#include "check.h"

enum { kMost = 40 };
static int visits[kMost][kMost][kMost];

static void expect_each_once(int ni, int nj, int nk, int step) {
  for (int i = 0; i < kMost; i++)
    for (int j = 0; j < kMost; j++)
      for (int k = 0; k < kMost; k++)
        CHECK_EQ(visits[i][j][k], i < ni && j < nj && k < nk && k % step == 0);
  memset(visits, 0, sizeof visits);
}

static void nests(int ni, int nj, int nk, int teams) {
#pragma omp target teams distribute parallel for collapse(3)
  for (int i = 0; i < ni; i++)
    for (int j = nj - 1; j >= 0; j--)
      for (int k = 0; k < nk; k += 3) visits[i][j][k]++;
  expect_each_once(ni, nj, nk, 3);

  long sum = 0, last = -1;
#pragma omp target teams distribute parallel for collapse(2) num_teams(teams) reduction(+ : sum) \
    lastprivate(last) map(last)
  for (size_t i = 0; i < ni; i++)
    for (short j = 0; j < nj; j++) {
      visits[i][j][0]++;
      sum += last = i * nj + j;
    }
  expect_each_once(ni, nj, 1, 1);
  CHECK_EQ(sum, (long)ni * nj * (ni * nj - 1) / 2);
  CHECK(ni * nj == 0 || last == ni * nj - 1);

#pragma omp parallel for collapse(3) schedule(dynamic, 7)
  for (unsigned i = 0; i < ni; i++)
    for (long j = 0; j < nj; j++)
      for (int k = 0; k < nk; k++) visits[i][j][k]++;
  expect_each_once(ni, nj, nk, 1);
}

// The serial code runs once, and each region sees what came before it.
static void rows(int count, int width, int teams) {
  double sums[kMost] = {0}, total = 0;
  int serial_runs = 0;
#pragma omp target teams distribute num_teams(teams) reduction(+ : total) map(serial_runs)
  for (int i = 0; i < count; i++) {
    int ticket, scale = i + 1;
#pragma omp atomic capture
    ticket = serial_runs++;
    double sum = ticket < 0;
#pragma omp parallel for reduction(+ : sum)
    for (int j = 0; j < width; j++) sum += scale;
    sums[i] += sum;
    scale *= 2;
#pragma omp parallel for
    for (int j = 0; j < width; j++)
      visits[i][j][0] +=
          sums[i] * 2 == width * scale && omp_get_thread_num() < omp_get_num_threads();
    total += sums[i];
  }
  expect_each_once(count, width, 1, 1);
  CHECK_EQ(serial_runs, count);
  CHECK_EQ(total, width * count * (count + 1) / 2);
}

// The host computes the count of iterations from its own value.
static void bound_that_the_device_has_changed(void) {
  int n = 2;
#pragma omp target data map(n)
  {
#pragma omp target map(n)
    n = kMost;
#pragma omp target teams distribute parallel for collapse(2) map(n)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++) visits[i][j][0]++;
  }
  CHECK(visits[1][1][0] == 1 && (visits[2][2][0] == 0 || visits[kMost - 1][kMost - 1][0] == 1));
  memset(visits, 0, sizeof visits);
}

// The inner loop is the program's own, though it looks like the compiler's loop over a chunk.
static void simd_around_a_loop(int count) {
#pragma omp target teams distribute parallel for simd num_teams(1) thread_limit(7)
  for (int i = 0; i < count; i++)
    for (int j = 0; j < count; j++) visits[i][j][0]++;
  expect_each_once(count, count, 1, 1);
}

int main(void) {
  simd_around_a_loop(kMost);
  const int sizes[] = {0, 1, 2, 7, 39};
  for (int n = 0; n < 25; n++) {
    nests(sizes[n % 5], sizes[n / 5], sizes[(n + n / 5) % 4 + 1], 1 + n % 3);
    rows(sizes[n % 5], sizes[n / 5], 1 + n % 4);
  }
  bound_that_the_device_has_changed();
}
