#include "backends/gpu/failure.h"

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "abi/fortran_name.h"
#include "abi/kernel_name.h"
#include "backends/gpu/launcher.h"
#include "base/diagnostics.h"

namespace gantry::gpu {
namespace {

using Kernels = std::span<const Kernel* const>;

constexpr size_t kMostNamed = 4;

std::string describe(const Kernel& kernel) {
  const std::optional<abi::KernelName> parts = abi::parse_kernel_name(kernel.name);
  if (!parts) return "kernel '" + kernel.name + "'";
  return base::format("the target region at line %lu of '%s'", parts->line,
                      abi::fortran_name(parts->function).c_str());
}

/// Names each of `kernels` once, but none of `except`.
std::string list_kernels(Kernels kernels, Kernels except) {
  std::vector<const Kernel*> distinct;
  for (const Kernel* kernel : kernels) {
    if (std::ranges::count(except, kernel) + std::ranges::count(distinct, kernel) == 0) {
      distinct.push_back(kernel);
    }
  }
  std::string list;
  for (size_t i = 0; i < std::min(distinct.size(), kMostNamed); ++i) {
    list += (i == 0 ? "" : ", or ") + describe(*distinct[i]);
  }
  if (distinct.size() > kMostNamed)
    list += base::format(", or %zu more", distinct.size() - kMostNamed);
  return list;
}

}  // namespace

base::Status explain_failure(const base::Status& failure, StreamDevice::Health health,
                             Kernels in_batch, Kernels running) {
  std::string text = failure.reason();
  if (!in_batch.empty()) text += "\n  while running " + list_kernels(in_batch, {});
  if (health == StreamDevice::Health::kFaulted) {
    if (const std::string others = list_kernels(running, in_batch); !others.empty()) {
      text += "\n  the fault may be in what was also in flight: " + others;
    }
    text += "\n  to find the line at fault, build with -g and run the program under `gantry check`";
  }
  if (health == StreamDevice::Health::kLost) {
    text += "\n  the device is lost: its driver has shut down, or the hardware needs a reset";
  }
  return base::Status::error(std::move(text));
}

}  // namespace gantry::gpu
