// Two target regions. Tests name their lines.
#include <omp.h>
#include <stdio.h>

#pragma omp declare target
int* volatile seen;
int parallelLevel = 3;  // NOLINT: the old device runtime has a variable of this name too.
__attribute__((noinline)) void publish(int* address) { seen = address; }
#pragma omp end declare target

double total(const double* values, int count) {
  double sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum) num_teams(7) thread_limit(64)
  for (int i = 0; i < count; ++i) sum += values[i] * parallelLevel;
  return sum;
}

int main(void) {
  int out[32];
#pragma omp target map(from : out)
  {
    int counter = 5;
    printf("mine\n");
    publish(&counter);
#pragma omp parallel for num_threads(32)
    for (int i = 0; i < 32; ++i) out[i] = counter + omp_get_thread_num();
  }
  return out[0] - 5;
}
