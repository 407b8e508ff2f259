// compare KERNELS.cubin SIDE ROUNDS: times Gantry beside hand-written CUDA on the first GPU, on
// arrays of SIDE x SIDE doubles, and prints a table. It fails if either computes a wrong result.
//
// Both use the same buffers and are timed alike: by the host's clock, until the work is complete.
// They take turns, and each figure is the median of its rounds.
#include <omp.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "contest.h"
#include "loops.h"

using namespace bench;

namespace {

constexpr unsigned kThreads = 256;
constexpr double kScale = 3;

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

void compare_asserting(const Cuda& cuda, Arrays& data, int rounds) {
  const CUfunction kernel = cuda.find("asserting");
  const auto count = static_cast<int>(data.count);
  hold({.name = "loop with an assert",
        .bytes = 2.0 * data.bytes,
        .target = 0.97,
        .gantry = [&] { asserting(data.a, data.b, count); },
        .cuda =
            [&] {
              cuda.run(kernel, {blocks_for(count, kThreads), 1}, {kThreads, 1}, data.a, data.b,
                       count);
            },
        .spoil = [&] { data.spoil(); },
        .is_right = [&] { return data.holds([&](size_t i) { return 2 * data.host_b[i]; }); }},
       rounds);
}

void compare_stencil3(const Cuda& cuda, Arrays& data, int rounds) {
  const CUfunction kernel = cuda.find("stencil3");
  const auto n = static_cast<size_t>(std::cbrt(data.count));
  const Values& in = data.host_b;
  const auto expected = [&](size_t i) {
    const auto is_inner = [&](size_t place) { return place > 0 && place < n - 1; };
    if (!is_inner(i / n / n) || !is_inner(i / n % n) || !is_inner(i % n)) return -1.0;
    return in[i - 1] + in[i + 1] + in[i - n] + in[i + n] + in[i - n * n] + in[i + n * n];
  };
  const Shape grid{blocks_for(n - 2, 64), blocks_for(n - 2, 2), blocks_for(n - 2, 2)};
  hold({.name = "stencil in 3 dimensions",
        .bytes = 2.0 * sizeof(double) * n * n * n,
        .target = 0.97,
        .gantry = [&] { stencil3(data.a, data.b, static_cast<int>(n)); },
        .cuda = [&] { cuda.run(kernel, grid, {64, 2, 2}, data.a, data.b, static_cast<int>(n)); },
        .spoil = [&] { data.spoil(); },
        .is_right = [&] { return data.holds(expected); }},
       rounds);
}

// A team for each row of the matrix `b`, with the start of `c` as the vector.
void compare_rows(const Cuda& cuda, Arrays& data, int rounds) {
  const size_t side = data.side;
  const auto by_hand = [&](const char* name) {
    return [&, kernel = cuda.find(name)] {
      cuda.run(kernel, {static_cast<unsigned>(side)}, {kThreads}, data.a, data.b, data.c, side);
    };
  };
  const auto scaled = [&](size_t i) { return data.host_c[i / side] * data.host_b[i]; };
  hold({.name = "scaling rows",
        .bytes = 2.0 * data.bytes,
        .target = 0.90,
        .gantry = [&] { scaling(data.a, data.b, data.c, side); },
        .cuda = by_hand("scaling"),
        .spoil = [&] { data.spoil(); },
        .is_right = [&] { return data.holds(scaled); }},
       rounds);
  const auto product = [&](size_t row) {
    if (row >= side) return -1.0;
    const double* first = &data.host_b[row * side];
    return std::inner_product(first, first + side, data.host_c.begin(), 0.0);
  };
  hold({.name = "matrix times vector",
        .bytes = 1.0 * data.bytes,
        .target = 0.90,
        .gantry = [&] { matvec(data.a, data.b, data.c, side); },
        .cuda = by_hand("matvec"),
        .spoil = [&] { data.spoil(); },
        .is_right = [&] { return data.holds(product); }},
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
  compare_stencil3(cuda, data, 10 * rounds);
  compare_asserting(cuda, data, 10 * rounds);
  compare_rows(cuda, data, 10 * rounds);
  compare_dot(cuda, data, 10 * rounds);
  compare_launches(cuda, 200 * rounds);
  compare_copies(data, rounds);
}
