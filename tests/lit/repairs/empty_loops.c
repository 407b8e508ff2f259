// A loop whose bounds have crossed starts no more teams than one that runs.
// RUN: %build-offload && %run
// RUN: %cc -fopenmp --offload-arch=sim -I%S/../support %s -o %t && env GANTRY_LOG=launches %run 2>&1 | FileCheck %s
// REQUIRES: cpu-device
#include "check.h"

int main(int one, char** words) {
  int runs = 0;
#pragma omp target teams distribute parallel for map(runs)
  for (int i = 5; i < one; i++) runs = 1;
#pragma omp target map(runs)
#pragma omp teams distribute parallel for collapse(2)
  for (long i = 0; i < 33 * one; i++)
    for (long j = 1; j <= one - 2; j++) runs = 1;
#pragma omp target teams loop map(runs)
  for (int i = -one; i >= 1; i--) runs = 1;
  CHECK_EQ(runs, 0);
}
// CHECK-COUNT-3: : 1 team in
