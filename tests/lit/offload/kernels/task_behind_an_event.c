// A task that depends on a detached task runs once a later sibling has fulfilled the event.
// RUN: %build-offload && %run
#include <omp.h>
#include <stdio.h>
int main(void) {
  int x = 0, y = 0;
#pragma omp target map(x, y)
#pragma omp parallel num_threads(2)
#pragma omp single
  {
    omp_event_handle_t event;
#pragma omp task detach(event) depend(out : x) shared(x)
    x = 1;
#pragma omp task depend(in : x) shared(x, y)
    y = x + 1;
    omp_fulfill_event(event);
#pragma omp taskwait
  }
  printf("got %d, expected 2\n", y);
  return y != 2;
}
