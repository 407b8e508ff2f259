// A large image is compiled in parts, which share its variables and functions.
// RUN: %cxx -std=c++20 -O1 -g -fopenmp --offload-arch=sim %s -o %t
// RUN: env GANTRY_DEVICES=sim %timeout %t
// RUN: env GANTRY_DEVICES=sim not %timeout %t fault 2>&1 | FileCheck %s
#include <utility>

constexpr int kKernels = 24;
constexpr int kIterations = 300;

#pragma omp begin declare target
int launches = 0;
const int kWeights[] = {1, 2, 3};
[[gnu::noinline]] int weigh(int i) { return kWeights[i % 3]; }
int (*volatile weigher)(int) = weigh;
#pragma omp end declare target

template <int kNumber>
bool is_right() {
  int sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum)
  for (int i = 0; i < kIterations; ++i) {
    if (i == 0) launches += weigher == weigh ? 1 : 0;
    sum += kNumber * weigher(i);
  }
  return sum == kNumber * 2 * kIterations;
}

int main(int count, char** /*words*/) {
  const bool are_right = []<int... kNumbers>(std::integer_sequence<int, kNumbers...>) {
    return (is_right<kNumbers>() && ...);
  }(std::make_integer_sequence<int, kKernels>());
#pragma omp target update from(launches)
  int* unmapped = &count;
  // CHECK: used the invalid address {{.*}}large_image.cpp:[[@LINE+2]]
#pragma omp target is_device_ptr(unmapped) if (count > 1)
  *unmapped = 0;
  return are_right && launches == kKernels ? 0 : 1;
}
