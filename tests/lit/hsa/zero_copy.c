// On an APU, mapping copies nothing, and a declare target variable still has a copy of its own.
// RUN: %build-amd %s --offload-arch=gfx90a
// RUN: env FAKE_HSA_APU=1 HSA_XNACK=1 %run in-place
// RUN: env FAKE_HSA_APU=1 HSA_XNACK=1 GANTRY_ZERO_COPY=false %run
// RUN: env FAKE_HSA_APU=1 %run
// RUN: env HSA_XNACK=1 %run
// RUN: env HSA_XNACK=1 GANTRY_ZERO_COPY=' True' %run in-place
#include <stdint.h>

#include "check.h"
#include "device.h"

int global = 1;
#pragma omp declare target(global)

int main(int count, char** words) {
  require_device();
  int values[4] = {1, 2, 3, 4};
  uintptr_t address = 0;
  global = 5;
#pragma omp target update to(global)
#pragma omp target map(values) map(from : address)
  {
    address = (uintptr_t)values;
    values[2] += global++;
  }
  CHECK_EQ(address == (uintptr_t)values, count > 1);
  CHECK_EQ(values[2], 8);
#pragma omp target update from(global)
  CHECK_EQ(global, 6);
}
