// LLVM's OMPD plugin for gdb works on Gantry, and gdb has nothing to warn about.
// REQUIRES: gdb, ompd-plugin
// RUN: %cc -g -fopenmp %s -o %t
// RUN: env OMP_DEBUG=enabled OMP_SCHEDULE=guided,7 %timeout gdb -nx -batch -ex 'source %ompd-plugin' -ex 'ompd init' \
// RUN:   -ex 'break inside' -ex continue -ex 'ompd threads' -ex 'ompd parallel' -ex 'ompd icvs' \
// RUN:   -ex 'ompd bt on' -ex backtrace %t 2>&1 | FileCheck %s --implicit-check-not=Traceback --implicit-check-not=call_padded
#include <omp.h>

static int inside(void) { return omp_get_level(); }

int main(void) {
  int level = 0;
#pragma omp parallel num_threads(2)
  {
#pragma omp barrier
#pragma omp masked
#pragma omp task if (0)
    level = inside();
  }
  return level != 1;
}

// CHECK: Loaded OMPD lib successfully
// CHECK-COUNT-2: is an OpenMP thread
// CHECK: Nesting Level 1: Team Size: 2
// CHECK: 0 (master) ompt_state_work_parallel {{.*}}gdb_plugin.c
// CHECK-NEXT: 1 ompt_state_{{.*}}gdb_plugin.c
// CHECK-DAG: implicit-task-var task 0
// CHECK-DAG: run-sched-var task guided,7
// CHECK: inside "#pragma omp task"
// CHECK: "#pragma omp parallel"
