// What the rows of compare.cpp share: the hand-written side, the arrays, and how a row is timed.
#pragma once

#include <omp.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <functional>
#include <iterator>
#include <random>
#include <string>
#include <vector>

#include "fakes/cuda/declarations.h"

namespace bench {

using Values = std::vector<double>;
using Work = std::function<void()>;

constexpr int kDevice = 0;

[[noreturn]] inline void fail(const std::string& what) {
  std::fprintf(stderr, "compare: %s\n", what.c_str());
  std::exit(1);
}

inline void check(CUresult result) {
  if (result == CUDA_SUCCESS) return;
  const char* name = nullptr;
  cuGetErrorName(result, &name);
  fail(std::string("the driver says ") + (name != nullptr ? name : "something unknown"));
}

inline CUdeviceptr address_of(const void* pointer) {
  return reinterpret_cast<CUdeviceptr>(pointer);
}

inline unsigned blocks_for(size_t count, unsigned threads) {
  return (count + threads - 1) / threads;
}

/// Of a grid or a block.
struct Shape {
  unsigned x = 1;
  unsigned y = 1;
  unsigned z = 1;
};

/// The hand-written side. It shares the primary context with Gantry.
class Cuda {
 public:
  explicit Cuda(const char* cubin) {
    std::ifstream file(cubin, std::ios::binary);
    if (!file) fail(std::string("cannot read ") + cubin);
    const std::string image(std::istreambuf_iterator<char>(file), {});
    CUcontext context = nullptr;
    check(cuInit(0));
    check(cuDeviceGet(&device_, kDevice));
    check(cuDevicePrimaryCtxRetain(&context, device_));
    check(cuCtxPushCurrent(context));
    check(cuModuleLoadDataEx(&module_, image.data(), 0, nullptr, nullptr));
    check(cuStreamCreate(&stream_, CU_STREAM_NON_BLOCKING));
  }

  CUfunction find(const char* name) const {
    CUfunction function = nullptr;
    check(cuModuleGetFunction(&function, module_, name));
    return function;
  }

  int processors() const {
    int count = 0;
    check(cuDeviceGetAttribute(&count, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, device_));
    return count;
  }

  /// Launches and waits.
  template <class... Arguments>
  void run(CUfunction function, Shape grid, Shape block, Arguments... arguments) const {
    std::array<void*, sizeof...(Arguments)> pointers{&arguments...};
    check(cuLaunchKernel(function, grid.x, grid.y, grid.z, block.x, block.y, block.z, 0, stream_,
                         pointers.data(), nullptr));
    check(cuStreamSynchronize(stream_));
  }

 private:
  CUdevice device_ = 0;
  CUmodule module_ = nullptr;
  CUstream stream_ = nullptr;
};

/// One row of the table.
struct Contest {
  const char* name;
  double bytes;   ///< That one run moves; 0 if its time is what counts.
  double target;  ///< For Gantry's figure over CUDA's.
  Work gantry;
  Work cuda;
  Work spoil;                      ///< Makes the result wrong.
  std::function<bool()> is_right;  ///< After one side has run.
};

inline double median(Values values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

inline void hold(const Contest& contest, int rounds) {
  const std::array sides{contest.gantry, contest.cuda};
  for (const Work& side : sides) {
    contest.spoil();
    side();
    if (contest.is_right()) continue;
    fail(std::string(contest.name) + " is wrong in " + (&side == &sides[0] ? "Gantry" : "CUDA"));
  }
  std::array<Values, 2> seconds;
  for (int turn = 0; turn < 2 * rounds; ++turn) {
    const double start = omp_get_wtime();
    sides[turn % 2]();
    seconds[turn % 2].push_back(omp_get_wtime() - start);
  }
  const bool is_rate = contest.bytes > 0;
  const auto figure = [&](const Values& times) {
    return is_rate ? contest.bytes / median(times) / 1e9 : median(times) * 1e6;
  };
  const double ratio = figure(seconds[0]) / figure(seconds[1]);
  const bool is_met = is_rate ? ratio >= contest.target : ratio <= contest.target;
  std::printf("%-26s %-5s %9.2f %9.2f %7.3f  %s %.2f  %s\n", contest.name, is_rate ? "GB/s" : "us",
              figure(seconds[0]), figure(seconds[1]), ratio, is_rate ? ">=" : "<=", contest.target,
              is_met ? "met" : "MISSED");
  std::fflush(stdout);
}

/// An output `a` and two inputs on the GPU. The inputs are small whole numbers, so every order of
/// operations gives exactly the same result.
struct Arrays {
  explicit Arrays(size_t side) : side(side), count(side * side), bytes(count * sizeof(double)) {
    std::minstd_rand random(std::random_device{}());
    for (Values* input : {&host_b, &host_c}) {
      std::ranges::generate(*input, [&] { return 1 + random() % 1000; });
    }
    upload(b, host_b);
    upload(c, host_c);
  }

  double* allocate() const {
    void* memory = omp_target_alloc(bytes, kDevice);
    if (memory == nullptr) fail("the GPU has no room for the arrays");
    return static_cast<double*>(memory);
  }

  // A copy from pageable memory may return before it is complete, but the next one waits for it.
  void upload(double* to, const Values& from) const {
    double last = 0;
    check(cuMemcpy(address_of(to), address_of(from.data()), bytes));
    check(cuMemcpy(address_of(&last), address_of(to + count - 1), sizeof last));
  }

  void spoil() {
    std::ranges::fill(host_a, -1);
    upload(a, host_a);
  }

  /// Whether each element of `a` is what `expected` gives for its index.
  bool holds(const std::function<double(size_t)>& expected) {
    check(cuMemcpy(address_of(host_a.data()), address_of(a), bytes));
    for (size_t i = 0; i < count; ++i) {
      if (host_a[i] != expected(i)) return false;
    }
    return true;
  }

  size_t side;
  size_t count;
  size_t bytes;
  Values host_a = Values(count);
  Values host_b = Values(count);
  Values host_c = Values(count);
  double* a = allocate();
  double* b = allocate();
  double* c = allocate();
};

}  // namespace bench
