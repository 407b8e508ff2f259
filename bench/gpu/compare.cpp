// compare KERNELS.cubin SIDE ROUNDS: times Gantry beside hand-written CUDA on the first GPU, on
// arrays of SIDE x SIDE doubles, and prints a table. It fails if either computes a wrong result.
//
// Both use the same buffers and are timed alike: by the host's clock, until the work is complete.
// They take turns, and each figure is the median of its rounds.
#include <omp.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <functional>
#include <iterator>
#include <numeric>
#include <random>
#include <string>
#include <vector>

#include "fakes/cuda/declarations.h"

namespace {

using Values = std::vector<double>;
using Work = std::function<void()>;

constexpr int kDevice = 0;
constexpr unsigned kThreads = 256;
constexpr double kScale = 3;

[[noreturn]] void fail(const std::string& what) {
  std::fprintf(stderr, "compare: %s\n", what.c_str());
  std::exit(1);
}

void check(CUresult result) {
  if (result == CUDA_SUCCESS) return;
  const char* name = nullptr;
  cuGetErrorName(result, &name);
  fail(std::string("the driver says ") + (name != nullptr ? name : "something unknown"));
}

CUdeviceptr address_of(const void* pointer) { return reinterpret_cast<CUdeviceptr>(pointer); }

unsigned blocks_for(size_t count, unsigned threads) { return (count + threads - 1) / threads; }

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
  void run(CUfunction function, std::array<unsigned, 2> grid, std::array<unsigned, 2> block,
           Arguments... arguments) const {
    std::array<void*, sizeof...(Arguments)> pointers{&arguments...};
    check(cuLaunchKernel(function, grid[0], grid[1], 1, block[0], block[1], 1, 0, stream_,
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

double median(Values values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

void hold(const Contest& contest, int rounds) {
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

void triad(double* a, const double* b, const double* c, double scale, size_t count) {
#pragma omp target teams distribute parallel for is_device_ptr(a, b, c)
  for (size_t i = 0; i < count; ++i) a[i] = b[i] + scale * c[i];
}

void stencil(double* out, const double* in, size_t side) {
#pragma omp target teams distribute parallel for collapse(2) is_device_ptr(out, in)
  for (size_t y = 1; y < side - 1; ++y) {
    for (size_t x = 1; x < side - 1; ++x) {
      const size_t i = y * side + x;
      out[i] = 0.5 * in[i] + 0.125 * (in[i - 1] + in[i + 1] + in[i - side] + in[i + side]);
    }
  }
}

double dot(const double* b, const double* c, size_t count) {
  double sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum) is_device_ptr(b, c)
  for (size_t i = 0; i < count; ++i) sum += b[i] * c[i];
  return sum;
}

void empty() {
#pragma omp target
  {
  }
}

void compare_triad(const Cuda& cuda, Arrays& data, int rounds) {
  const CUfunction kernel = cuda.find("triad");
  const auto expected = [&](size_t i) { return data.host_b[i] + kScale * data.host_c[i]; };
  hold({.name = "triad",
        .bytes = 3.0 * data.bytes,
        .target = 0.97,
        .gantry = [&] { triad(data.a, data.b, data.c, kScale, data.count); },
        .cuda =
            [&] {
              cuda.run(kernel, {blocks_for(data.count, kThreads), 1}, {kThreads, 1}, data.a, data.b,
                       data.c, kScale, data.count);
            },
        .spoil = [&] { data.spoil(); },
        .is_right = [&] { return data.holds(expected); }},
       rounds);
}

void compare_stencil(const Cuda& cuda, Arrays& data, int rounds) {
  const CUfunction kernel = cuda.find("stencil");
  const size_t side = data.side;
  const Values& in = data.host_b;
  const auto expected = [&](size_t i) {
    const auto is_inner = [&](size_t place) { return place > 0 && place < side - 1; };
    if (!is_inner(i / side) || !is_inner(i % side)) return -1.0;
    return 0.5 * in[i] + 0.125 * (in[i - 1] + in[i + 1] + in[i - side] + in[i + side]);
  };
  hold({.name = "stencil",
        .bytes = 2.0 * data.bytes,
        .target = 0.97,
        .gantry = [&] { stencil(data.a, data.b, side); },
        .cuda =
            [&] {
              cuda.run(kernel, {blocks_for(side - 2, 64), blocks_for(side - 2, 4)}, {64, 4}, data.a,
                       data.b, side);
            },
        .spoil = [&] { data.spoil(); },
        .is_right = [&] { return data.holds(expected); }},
       rounds);
}

// The CUDA kernel writes its blocks' sums straight to pinned memory, which spares it a copy.
void compare_dot(const Cuda& cuda, Arrays& data, int rounds) {
  constexpr unsigned kBlock = 1024;
  const CUfunction kernel = cuda.find("dot");
  const unsigned blocks = std::min(blocks_for(data.count, kBlock), 4U * cuda.processors());
  void* pinned = nullptr;
  check(cuMemHostAlloc(&pinned, blocks * sizeof(double),
                       CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP));
  double* sums = static_cast<double*>(pinned);
  const double expected =
      std::inner_product(data.host_b.begin(), data.host_b.end(), data.host_c.begin(), 0.0);
  double sum = 0;
  hold({.name = "dot product",
        .bytes = 2.0 * data.bytes,
        .target = 0.90,
        .gantry = [&] { sum = dot(data.b, data.c, data.count); },
        .cuda =
            [&] {
              cuda.run(kernel, {blocks, 1}, {kBlock, 1}, sums, data.b, data.c, data.count);
              sum = std::accumulate(sums, sums + blocks, 0.0);
            },
        .spoil = [&] { sum = -1; },
        .is_right = [&] { return sum == expected; }},
       rounds);
}

void compare_launches(const Cuda& cuda, int rounds) {
  const CUfunction kernel = cuda.find("empty");
  hold({.name = "empty synchronous launch",
        .bytes = 0,
        .target = 1.15,
        .gantry = empty,
        .cuda = [&] { cuda.run(kernel, {1, 1}, {1, 1}); },
        .spoil = [] {},
        .is_right = [] { return true; }},
       rounds);
}

void compare_copies(Arrays& data, int rounds) {
  const int host = omp_get_initial_device();
  const auto copy = [&](void* to, const void* from, int to_device, int from_device) {
    if (omp_target_memcpy(to, from, data.bytes, 0, 0, to_device, from_device) == 0) return;
    fail("omp_target_memcpy failed");
  };
  hold({.name = "pageable copy to the GPU",
        .bytes = 1.0 * data.bytes,
        .target = 1.3,
        .gantry = [&] { copy(data.a, data.host_b.data(), kDevice, host); },
        .cuda = [&] { data.upload(data.a, data.host_b); },
        .spoil = [&] { data.spoil(); },
        .is_right = [&] { return data.holds([&](size_t i) { return data.host_b[i]; }); }},
       rounds);
  double* result = data.host_a.data();
  hold({.name = "pageable copy to the host",
        .bytes = 1.0 * data.bytes,
        .target = 1.3,
        .gantry = [&] { copy(result, data.c, host, kDevice); },
        .cuda = [&] { check(cuMemcpy(address_of(result), address_of(data.c), data.bytes)); },
        .spoil = [&] { data.spoil(); },
        .is_right = [&] { return data.host_a == data.host_c; }},
       rounds);
}

}  // namespace

int main(int count, char** arguments) {
  const long side = count == 4 ? std::strtol(arguments[2], nullptr, 10) : 0;
  const long rounds = count == 4 ? std::strtol(arguments[3], nullptr, 10) : 0;
  if (side < 3 || rounds < 1) fail("usage: compare KERNELS.cubin SIDE ROUNDS");
  if (omp_get_num_devices() == 0) fail("Gantry finds no GPU for this program");
  const Cuda cuda(arguments[1]);
  Arrays data(side);
  std::printf("%-26s %-5s %9s %9s %7s  %s\n", "", "", "Gantry", "CUDA", "ratio", "target");
  compare_triad(cuda, data, 10 * rounds);
  compare_stencil(cuda, data, 10 * rounds);
  compare_dot(cuda, data, 10 * rounds);
  compare_launches(cuda, 200 * rounds);
  compare_copies(data, rounds);
}
