// One thread's iterations may depend on each other through its own memory, whatever the schedule,
// and in a `simd` loop through the array that it reduces or keeps private.
// RUN: %needs dependent_iterations host -O2 -mllvm -force-vector-width=4
#include <omp.h>
#include <stdio.h>

enum { kCount = 4000, kBins = 4, kMostThreads = 2 };
int keys[kCount], failures;

void expect(const char* what, int got, int wanted) {
  if (got != wanted) printf("%s: got %d, not %d\n", what, got, wanted);
  failures += got != wanted;
}

// Without that option, only a processor that can scatter would be tempted.
__attribute__((noinline)) int by_simd(int bins) {
  int counts[kBins] = {0};
#pragma omp simd reduction(+ : counts[0 : bins])
  for (int i = 0; i < kCount; i++) counts[keys[i]]++;
  return counts[1];
}

__attribute__((noinline)) int through_scratch(void) {
  int scratch[kBins], sum = 0;
#pragma omp simd private(scratch) reduction(+ : sum)
  for (int i = 0; i < kCount; i++) {
    scratch[keys[i]] = i;
    scratch[keys[i] ^ 2] = 0;
    sum += scratch[keys[i] & 1];
  }
  return sum;
}

__attribute__((noinline)) int in_tasks(void) {
  static int results[kCount];
  int scratch[kBins], sum = 0;
#pragma omp taskloop simd private(scratch)
  for (int i = 0; i < kCount; i++) {
    scratch[keys[i]] = i;
    scratch[keys[i] ^ 2] = 0;
    results[i] = scratch[keys[i] & 1];
  }
  for (int i = 0; i < kCount; i++) sum += results[i];
  return sum;
}

__attribute__((noinline)) int by_schedule(void) {
  static int counts[kMostThreads][kBins];
#pragma omp parallel num_threads(kMostThreads)
  {
    int* own = counts[omp_get_thread_num()];
#pragma omp for schedule(dynamic, 100)
    for (int i = 0; i < kCount; i++) own[keys[i]]++;
  }
  return counts[0][1] + counts[1][1];
}

int main(void) {
  for (int i = 0; i < kCount; i++) keys[i] = 1;
  expect("simd reduction", by_simd(kBins), kCount);
  expect("private array", through_scratch(), kCount * (kCount - 1) / 2);
  expect("in a task", in_tasks(), kCount * (kCount - 1) / 2);
  expect("dynamic schedule", by_schedule(), kCount);
  return failures;
}
