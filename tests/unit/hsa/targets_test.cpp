// Which code suits which AMD GPU, and how much of a kernel it holds.
#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "backends/hsa/occupancy.h"
#include "backends/hsa/target_id.h"

namespace gantry::hsa {
namespace {

std::optional<TargetId> parse(const std::string& text) {
  return parse_target_id("amdgcn-amd-amdhsa--" + text);
}

int rank(const std::string& code, const std::vector<std::string>& gpu) {
  std::vector<TargetId> offered;
  offered.reserve(gpu.size());
  for (const std::string& text : gpu) offered.push_back(*parse(text));
  return rank_target(*parse(code), offered);
}

TEST(TargetId, SpellsWhatItParses) {
  for (const char* text :
       {"gfx90a", "gfx90a:xnack+", "gfx942:sramecc-:xnack-", "gfx10-3-generic"}) {
    EXPECT_EQ(parse(text)->text(), text);
  }
  EXPECT_EQ(parse("gfx90a:xnack-:sramecc+"), parse("gfx90a:sramecc+:xnack-"));
}

TEST(TargetId, RefusesOtherNames) {
  for (const char* text : {"", "sm_90", "gfx90a:", "gfx90a:xnack", "gfx90a::xnack+", "gfx90a:fast+",
                           "gfx90a:xnack+:xnack-", "gfx9 0a"}) {
    EXPECT_EQ(parse(text), std::nullopt) << text;
  }
  EXPECT_EQ(parse_target_id("amdgcn-amd-amdpal--gfx90a"), std::nullopt);
}

TEST(TargetId, NeedsTheProcessorAndEveryFeatureThatItNames) {
  for (const char* code : {"gfx908", "gfx90a:xnack+", "gfx90a:sramecc-:xnack-", "gfx9-generic"}) {
    EXPECT_EQ(rank(code, {"gfx90a:sramecc+:xnack-"}), 0) << code;
  }
  EXPECT_EQ(rank("gfx1010:xnack-", {"gfx1010"}), 0);
}

TEST(TargetId, PrefersTheProcessorToItsFamilyAndThenMoreFeatures) {
  int worse = 0;
  for (const char* code : {"gfx9-4-generic", "gfx9-4-generic:sramecc+:xnack+", "gfx942",
                           "gfx942:xnack+", "gfx942:sramecc+:xnack+"}) {
    const int next = rank(code, {"gfx942:sramecc+:xnack+", "gfx9-4-generic:sramecc+:xnack+"});
    EXPECT_GT(next, std::exchange(worse, next)) << code;
  }
}

constexpr uint32_t kLds = 64 << 10;

uint32_t waves_per_simd(const char* processor, const ComputeUnit& unit,
                        const KernelMetadata& kernel) {
  return occupancy_of(kernel, processor, unit).resident_threads / kernel.wave_size / unit.simds;
}

// The figures are those that LLVM 22 prints for kernels with so many registers.
TEST(Occupancy, FallsAsRegistersRise) {
  struct Case {
    const char* processor;
    ComputeUnit unit;
    uint32_t wave_size, vector_registers, scalar_registers, waves;
  };
  for (const Case& one : std::initializer_list<Case>{{"gfx906", {4, 40, kLds}, 64, 0, 0, 10},
                                                     {"gfx906", {4, 40, kLds}, 64, 25, 16, 9},
                                                     {"gfx906", {4, 40, kLds}, 64, 8, 100, 8},
                                                     {"gfx906", {4, 40, kLds}, 64, 129, 16, 1},
                                                     {"gfx90a", {4, 32, kLds}, 64, 64, 16, 8},
                                                     {"gfx90a", {4, 32, kLds}, 64, 65, 16, 7},
                                                     {"gfx942", {4, 32, kLds}, 64, 129, 16, 3},
                                                     {"gfx1030", {2, 32, kLds}, 32, 65, 96, 12},
                                                     {"gfx1100", {2, 32, kLds}, 32, 96, 96, 16},
                                                     {"gfx1100", {2, 32, kLds}, 32, 97, 16, 12},
                                                     {"gfx1100", {2, 32, kLds}, 64, 97, 16, 7},
                                                     {"gfx1102", {2, 32, kLds}, 32, 97, 16, 9}}) {
    EXPECT_EQ(waves_per_simd(one.processor, one.unit,
                             {.wave_size = one.wave_size,
                              .most_threads = 256,
                              .vector_registers = one.vector_registers,
                              .scalar_registers = one.scalar_registers}),
              one.waves)
        << one.processor << " with " << one.vector_registers;
  }
}

TEST(Occupancy, IsBoundedByLdsButNeverZero) {
  KernelMetadata kernel{.shared_bytes = 20 << 10, .wave_size = 64, .most_threads = 256};
  EXPECT_EQ(occupancy_of(kernel, "gfx90a", {4, 32, kLds}).resident_threads, 3U * 256);
  kernel.shared_bytes = UINT32_MAX;
  kernel.vector_registers = UINT32_MAX;
  EXPECT_EQ(occupancy_of(kernel, "gfx90a", {4, 32, kLds}).resident_threads, 64U);
}

}  // namespace
}  // namespace gantry::hsa
