// The GPUs that the cost model knows, by their vendors' published figures.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "simulator/costs/sample.h"

namespace gantry::profile {

/// A processor is an SM or a compute unit.
struct Gpu {
  const char* name;  ///< For --gpu.
  const char* title;
  const char* architecture;
  bool is_amd;
  uint32_t processors;
  double clock;                  ///< In hertz, at its boost.
  double memory_bandwidth;       ///< In bytes a second.
  double link_bandwidth;         ///< To the host, in one direction.
  double cache_bytes_per_clock;  ///< From L2, for all processors together.
  uint32_t issue_lanes;          ///< That a processor starts in a clock.
  uint32_t float32_lanes;        ///< Each does a multiplication and an addition in a clock.
  uint32_t float64_lanes;
  uint32_t registers;  ///< Of a processor, like the next two.
  uint32_t shared_bytes;
  uint32_t resident_threads = 2048;

  size_t rules_index() const { return is_amd ? 1 : 0; }
  const costs::Rules& rules() const { return costs::kRules[rules_index()]; }

  /// In operations a second, for float32_lanes or float64_lanes.
  double peak(uint32_t lanes) const { return 2 * clock * processors * lanes; }
};

/// Each vendor's first is its default. NVIDIA gives no figure for the H100's L2, so it has the
/// A100's.
inline constexpr std::array kGpus{
    Gpu{.name = "h100",
        .title = "H100 SXM",
        .architecture = "sm_90",
        .is_amd = false,
        .processors = 132,
        .clock = 1.98e9,
        .memory_bandwidth = 3.35e12,
        .link_bandwidth = 64e9,
        .cache_bytes_per_clock = 5120,
        .issue_lanes = 128,
        .float32_lanes = 128,
        .float64_lanes = 64,
        .registers = 65536,
        .shared_bytes = 228 << 10},
    Gpu{.name = "a100",
        .title = "A100 SXM 80 GB",
        .architecture = "sm_80",
        .is_amd = false,
        .processors = 108,
        .clock = 1.41e9,
        .memory_bandwidth = 2.039e12,
        .link_bandwidth = 32e9,
        .cache_bytes_per_clock = 5120,
        .issue_lanes = 128,
        .float32_lanes = 64,
        .float64_lanes = 32,
        .registers = 65536,
        .shared_bytes = 164 << 10},
    // OpenMP sees each of its two dies as a device.
    Gpu{.name = "mi250x",
        .title = "MI250X (one die)",
        .architecture = "gfx90a",
        .is_amd = true,
        .processors = 110,
        .clock = 1.7e9,
        .memory_bandwidth = 1.6384e12,
        .link_bandwidth = 32e9,
        .cache_bytes_per_clock = 4096,
        .issue_lanes = 64,
        .float32_lanes = 64,
        .float64_lanes = 64,
        .registers = 131072,
        .shared_bytes = 64 << 10},
    Gpu{.name = "mi300x",
        .title = "MI300X",
        .architecture = "gfx942",
        .is_amd = true,
        .processors = 304,
        .clock = 2.1e9,
        .memory_bandwidth = 5.3e12,
        .link_bandwidth = 64e9,
        .cache_bytes_per_clock = 16384,
        .issue_lanes = 64,
        .float32_lanes = 128,
        .float64_lanes = 64,
        .registers = 131072,
        .shared_bytes = 64 << 10},
};

/// Such as "h100, a100".
std::string gpu_names();

/// Ignores case, spaces and hyphens, and takes an architecture too. Null if there is none.
const Gpu* find_gpu(std::string_view name);

}  // namespace gantry::profile
