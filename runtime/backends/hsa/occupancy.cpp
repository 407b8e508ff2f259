#include "backends/hsa/occupancy.h"

#include <algorithm>
#include <array>

namespace gantry::hsa {
namespace {

/// The registers of one SIMD, which ROCr does not tell. Vector registers are counted for waves of
/// 64 threads; waves of 32 find twice as many, in steps twice as large.
struct RegisterFile {
  std::string_view prefix;  ///< Of the processor's name.
  uint32_t vector_registers;
  uint32_t vector_step;       ///< A wave gets a multiple of this many.
  uint32_t scalar_registers;  ///< 0 if every wave has a set of its own.
};

/// The first match holds. An error here costs speed and nothing else.
constexpr std::array<RegisterFile, 10> kRegisterFiles{{
    {"gfx90a", 512, 8, 800},
    {"gfx94", 512, 8, 800},
    {"gfx95", 512, 8, 800},
    {"gfx9", 256, 4, 800},
    {"gfx101", 512, 4, 0},
    {"gfx1100", 768, 12, 0},
    {"gfx1101", 768, 12, 0},
    {"gfx1151", 768, 12, 0},
    {"gfx120", 768, 12, 0},
    {"", 512, 8, 0},
}};

/// LDS bounds teams and not threads, so a team's size has to be assumed.
constexpr uint32_t kUsualTeam = 256;

uint32_t waves_by_registers(const KernelMetadata& kernel, std::string_view processor) {
  const RegisterFile& file = *std::ranges::find_if(
      kRegisterFiles, [&](const RegisterFile& one) { return processor.starts_with(one.prefix); });
  const uint32_t steps_in_file = file.vector_registers / file.vector_step;
  const uint32_t step = file.vector_step * 64 / kernel.wave_size;
  const uint32_t waves = steps_in_file / ((std::max(kernel.vector_registers, 1U) - 1) / step + 1);
  if (file.scalar_registers == 0) return waves;
  return std::min(waves, file.scalar_registers / std::max(kernel.scalar_registers, 1U));
}

}  // namespace

gpu::Occupancy occupancy_of(const KernelMetadata& kernel, std::string_view processor,
                            const ComputeUnit& unit) {
  const uint32_t waves = std::min(unit.waves, unit.simds * waves_by_registers(kernel, processor));
  uint32_t threads = waves * kernel.wave_size;
  if (kernel.shared_bytes > 0) {
    const uint32_t teams = unit.shared_bytes / kernel.shared_bytes;
    threads = std::min(threads, teams * std::min(kernel.most_threads, kUsualTeam));
  }
  return {.warp_size = kernel.wave_size,
          .most_threads = kernel.most_threads,
          .resident_threads = std::max(threads, kernel.wave_size)};
}

}  // namespace gantry::hsa
