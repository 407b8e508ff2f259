// gdb stops on a kernel's source line and prints its variables, with and without optimisation.
// REQUIRES: gdb && !sanitize-address
// DEFINE: %{debug} = %timeout gdb -nx -batch -ex 'set breakpoint pending on' \
// DEFINE:   -ex 'break gdb.c:27 if i == 5' -ex run -ex 'print square' -ex 'print point' \
// DEFINE:   -ex 'print values[2]' -ex 'print scale' -ex 'print (unsigned[3]) gantry_sim_thread' -ex backtrace -ex continue %t 2>&1 | FileCheck %s
// RUN: %build-sim -g -O0 --offload-arch=sim && %{debug} --check-prefixes=CHECK,STRUCT
// RUN: %build-sim -g -O2 --offload-arch=sim && %{debug} --check-prefixes=CHECK,STRUCT
// RUN: %build-sim -g -O0 --offload-arch=sim-amd && %{debug} --check-prefixes=CHECK,STRUCT
// RUN: %build-sim -g -O2 --offload-arch=sim-amd && %{debug}
#include <omp.h>

struct Point {
  int x;
  double y;
};

int scale = 3;
#pragma omp declare target(scale)

int main(int count, char** words) {
  int storage[8] = {10, 11, 12, 13, 14, 15, 16, 17};
  int* values = storage;
#pragma omp target teams distribute parallel for map(values[ : 8])
  for (int i = 4; i < 7 + count; ++i) {
    const int square = i * i;
    const struct Point point = {values[i], 0.5 * square};
    values[i] = omp_is_initial_device() ? 0 : scale * square + (int)(point.x * point.y);
  }
  return values[5] == 262 ? 0 : 1;
}

// CHECK: Breakpoint 1{{.*}} at {{.*}}gdb.c:27
// CHECK: $1 = 25
// STRUCT: $2 = {x = 15, y = 12.5}
// CHECK: $3 = 12
// CHECK: $4 = 3
// CHECK: $5 = {1, 0, 0}
// CHECK: run_fiber {{.*}}engine/team.cpp
// CHECK: exited normally
