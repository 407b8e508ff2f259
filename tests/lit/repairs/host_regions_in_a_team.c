// A target region that falls back to the host inside a parallel region must start a team of its
// own, so its loop runs whole.
// RUN: %build-offload && %run
// RUN: %needs host_regions_in_a_team cpu -O2
#include <omp.h>
#include <stdio.h>

int main(int argc, char** argv) {
  int use_device = argc > 99, plain[2] = {0, 0}, combined[2] = {0, 0};
  const int threads = omp_get_max_threads();
#pragma omp target if (use_device)
  omp_set_num_threads(threads + 1);
  if (omp_get_max_threads() != threads) return 2;
#pragma omp parallel num_threads(2)
  {
    int done = 0;
#pragma omp target if (use_device) map(tofrom : done)
#pragma omp for
    for (int k = 0; k < 10; k++) done++;
    plain[omp_get_thread_num()] = done;
    done = 0;
#pragma omp target teams distribute parallel for if (target : use_device) reduction(+ : done)
    for (int k = 0; k < 10; k++) done++;
    combined[omp_get_thread_num()] = done;
  }
  printf("for: %d %d, combined: %d %d; want 10 each\n", plain[0], plain[1], combined[0],
         combined[1]);
  return plain[0] != 10 || plain[1] != 10 || combined[0] != 10 || combined[1] != 10;
}
