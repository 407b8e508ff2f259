#include "backends/cuda/architecture.h"

#include <algorithm>
#include <array>

namespace gantry::cuda {
namespace {

/// The GPUs inside Tegra processors, which share machine code with no other.
constexpr std::array kEmbedded{53, 62, 72, 87, 101};

/// Those that LLVM 22 writes PTX for. The driver compiles PTX for any later GPU too.
constexpr std::array kPtxTargets{kOldestGpu, 72, 75, 80, 86, 87, 89, 90, 100, 103, 110, 120, 121};

bool is_embedded(int number) { return std::ranges::count(kEmbedded, number) > 0; }

}  // namespace

// Machine code runs on later GPUs of the same major version, and the nearest is best.
int fit_of_cubin(Target cubin, int gpu) {
  const bool must_match = cubin.is_specific || is_embedded(cubin.number) || is_embedded(gpu);
  const bool runs =
      must_match ? cubin.number == gpu : cubin.number / 10 == gpu / 10 && cubin.number <= gpu;
  if (!runs) return 0;
  return 2 + 2 * (cubin.number % 10) + (cubin.is_specific ? 1 : 0);
}

int fit_of_ir(int gpu) { return gpu >= kOldestGpu ? 1 : 0; }

std::string ptx_target(int gpu) {
  return "sm_" + std::to_string(*(std::ranges::upper_bound(kPtxTargets, gpu) - 1));
}

}  // namespace gantry::cuda
