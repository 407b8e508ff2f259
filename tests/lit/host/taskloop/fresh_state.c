// No task of a taskloop sees what an earlier one has done to its variables, ICVs or
// children.
// RUN: %build-host && %run
#include <omp.h>

#include "check.h"

enum { kTasks = 500 };

int main(void) {
  int children = 0, own = 7;
  omp_set_schedule(omp_sched_dynamic, 3);
#pragma omp parallel num_threads(3)
#pragma omp single
#pragma omp taskloop grainsize(1) firstprivate(own) shared(children)
  for (int i = 0; i < kTasks; i++) {
    omp_sched_t kind;
    int chunk;
    omp_get_schedule(&kind, &chunk);
    CHECK_EQ(chunk, 3);
    omp_set_schedule(omp_sched_dynamic, 4);
    CHECK_EQ(own++, 7);
    if (i % 5 == 0) {
#pragma omp task shared(children)
#pragma omp atomic
      children++;
    }
    if (i % 10 == 0) {
#pragma omp taskwait
    }
  }
  CHECK_EQ(children, kTasks / 5);
}
