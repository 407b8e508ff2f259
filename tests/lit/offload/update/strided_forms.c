// Strided updates whose description differs from the plain one: a length known only at run time, an
// array inside a struct, and elements that have a mapper.
// UNSUPPORTED: clang-19
// RUN: %build-offload -g && %run
// Without the repair, as in a program that was built for LLVM's runtime:
// RUN: env GANTRY_SKIP_REPAIRS=strided_updates %build-offload -g && %run
// RUN: not %run two-members 2>&1 | FileCheck %s

#include "check.h"

enum { kCount = 24 };

typedef struct {
  long before;
  double first[kCount];
  double second[kCount];
} Pair;

typedef struct {
  int* value;
} Box;
#pragma omp declare mapper(Box box) map(box, box.value[0 : 1])

static int is_selected(int index, int start, int count, int step) {
  return index >= start && (index - start) % step == 0 && (index - start) / step < count;
}

static void variable_length(int count) {
  char cells[kCount] = {0};
  long grid[4][kCount] = {{0}};
#pragma omp target data map(alloc : cells, grid)
  {
#pragma omp target
    for (int i = 0; i < kCount; i++) cells[i] = 1, grid[0][i] = grid[1][i] = grid[2][i] = 1;
#pragma omp target update from(cells[2 : count : 3])
#pragma omp target update from(grid[0 : 2 : 2][1 : count : 2])
  }
  for (int i = 0; i < kCount; i++) {
    CHECK_EQ(cells[i], is_selected(i, 2, count, 3));
    for (int row = 0; row < 4; row++) {
      CHECK_EQ(grid[row][i], row % 2 == 0 && is_selected(i, 1, count, 2));
    }
  }
}

static void member(int count) {
  Pair pair = {0};
#pragma omp target data map(alloc : pair)
  {
#pragma omp target
    for (int i = 0; i < kCount; i++) pair.first[i] = pair.second[i] = 1;
#pragma omp target update from(pair.first[1 : 4 : 2])
#pragma omp target update from(pair.second[3 : count : 2])
  }
  for (int i = 0; i < kCount; i++) {
    CHECK(pair.first[i] == is_selected(i, 1, 4, 2));
    CHECK(pair.second[i] == is_selected(i, 3, count, 2));
  }
}

static void with_mapper(void) {
  int values[kCount] = {0};
  Box boxes[kCount];
  for (int i = 0; i < kCount; i++) boxes[i].value = &values[i];
#pragma omp target data map(to : boxes[0 : kCount])
  {
#pragma omp target map(to : boxes[0 : kCount])
    for (int i = 0; i < kCount; i++) *boxes[i].value = 1;
#pragma omp target update from(boxes[1 : 5 : 4])
  }
  for (int i = 0; i < kCount; i++) CHECK_EQ(values[i], is_selected(i, 1, 5, 4));
}

int main(int argc, char** argv) {
  if (argc > 1) {
    Pair pair = {.before = argv[1][0]};
    // CHECK: error: {{.*}}strided_forms.c:[[@LINE+1]]: cannot update the strided section 'pair.
#pragma omp target update to(pair.first[1 : 4 : 2], pair.second[1 : 4 : 2])
  }
  for (int count = 0; count < 8; count++) {
    variable_length(count);
    member(count);
  }
  with_mapper();
}
