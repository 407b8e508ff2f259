// Clang 22 describes this section just as it does a[1:2:2][0:4] of an array with rows half as long.
// Both fit the mapping, so the runtime says which it assumes: the one without a stride.
// UNSUPPORTED: clang-23
// That is without the repair, as in a program that was built for LLVM's runtime.
// RUN: env GANTRY_SKIP_REPAIRS=strided_updates %build-offload -g && %run 2>&1 | FileCheck %s

#include "check.h"
#include "device.h"

int main(void) {
  int wide[8][20] = {{0}};
#pragma omp target data map(to : wide)
  {
    for (int i = 0; i < 160; i++) wide[i / 20][i % 20] = 1;
    // CHECK: gantry: warning: {{.*}}ambiguous.c:[[@LINE+1]]{{.*}}assuming
#pragma omp target update to(wide[1 : 2 : 1][0 : 4 : 1])
#pragma omp target update from(wide)
  }
  for (int i = 0; i < 160; i++) CHECK_EQ(wide[i / 20][i % 20], i >= 20 && i < 60 && i % 20 < 4);
}
