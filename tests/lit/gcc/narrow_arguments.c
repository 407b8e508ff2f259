// GCC may leave anything above the low byte of a bool argument.
// RUN: %build-gcc && env OMP_CANCELLATION=true %run-gcc
#include <dlfcn.h>

#include "check.h"

enum { kParallel = 1, kFalse = 0x7f00, kTrue = 0x7e01 };
typedef unsigned long long Index;

int main(void) {
  // Declared with an int in place of each bool.
  _Bool (*cancel)(int, int) = dlsym(NULL, "GOMP_cancel");
  _Bool (*start_loop)(int, Index, Index, Index, Index, Index*, Index*) =
      dlsym(NULL, "GOMP_loop_ull_dynamic_start");
  void (*end_loop)(void) = dlsym(NULL, "GOMP_loop_end_nowait");
#pragma omp parallel num_threads(1)
  {
    CHECK(!cancel(kParallel, kFalse));
    Index from = 0, to = 0;
    CHECK(start_loop(kFalse, 9, 3, -1, 100, &from, &to) && from == 9 && to == 3);
    end_loop();
    CHECK(cancel(kParallel, kTrue));
  }
}
