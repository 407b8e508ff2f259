// Launch geometry: the usual shapes, and limits that hold for any request.
#include "backends/gpu/geometry.h"

#include <gtest/gtest.h>

#include <array>

#include "dice.h"

namespace gantry::gpu {
namespace {

using abi::KernelMode;

constexpr Limits kLimits{.processors = 132, .most_teams = INT32_MAX, .most_threads = UINT32_MAX};
constexpr Occupancy kOccupancy{.warp_size = 32, .most_threads = 1024, .resident_threads = 2048};
constexpr uint32_t kResidentTeams = 132 * 16;

using Shape = std::pair<uint32_t, uint32_t>;

Shape shape_of(KernelMode mode, const backend::Launch& launch, int32_t reduction_bytes = 0,
               const Preferences& preferences = {}) {
  const Geometry geometry = choose_geometry(
      launch, {.mode = mode, .most_threads = 128, .reduction_bytes = reduction_bytes}, kOccupancy,
      kLimits, preferences);
  return {geometry.teams[0], geometry.threads[0]};
}

TEST(Geometry, GivesEachThreadOneIteration) {
  EXPECT_EQ(shape_of(KernelMode::kSpmd, {.trip_count = 1}), Shape(1, 128));
  EXPECT_EQ(shape_of(KernelMode::kSpmd, {.trip_count = (1 << 27) + 1}), Shape((1 << 20) + 1, 128));
  EXPECT_EQ(shape_of(KernelMode::kConverted, {.trip_count = 100}), Shape(100, 128));
}

TEST(Geometry, RunsAReductionInOneRoundOfTeams) {
  EXPECT_EQ(shape_of(KernelMode::kSpmd, {.trip_count = 1 << 27}, 8), Shape(kResidentTeams, 128));
  EXPECT_EQ(shape_of(KernelMode::kSpmd, {.trip_count = 300}, 8), Shape(3, 128));
}

TEST(Geometry, GivesAShortReductionFewerProcessorsWhereThreadsAreDear) {
  Limits limits = kLimits;
  limits.iterations_worth_a_reduction = 100;
  const auto teams = [&](uint64_t iterations) {
    return choose_geometry({.trip_count = iterations},
                           {.mode = KernelMode::kSpmd, .most_threads = 128, .reduction_bytes = 8},
                           kOccupancy, limits, {})
        .teams[0];
  };
  EXPECT_EQ(teams(300), 3U);
  EXPECT_EQ(teams(100'000), 16U);
  EXPECT_EQ(teams(1'100'000), 5U * 16);
  EXPECT_EQ(teams(1 << 30), kResidentTeams);
}

TEST(Geometry, AddsAWarpForTheMainThreadIfThereIsRoom) {
  EXPECT_EQ(shape_of(KernelMode::kGeneric, {}), Shape(kResidentTeams, 128));
  EXPECT_EQ(shape_of(KernelMode::kGeneric, {.teams = 1, .threads = 40}), Shape(1, 72));
  EXPECT_EQ(shape_of(KernelMode::kGeneric, {.teams = 1, .thread_limit = 1}), Shape(1, 1));
}

TEST(Geometry, PutsClausesBeforeSettings) {
  const Preferences set{.teams = 5, .teams_thread_limit = 6};
  EXPECT_EQ(shape_of(KernelMode::kSpmd, {.trip_count = 1000}, 0, set), Shape(5, 6));
  EXPECT_EQ(shape_of(KernelMode::kSpmd, {.teams = 2, .threads = 9}, 0, set), Shape(2, 9));
  EXPECT_EQ(shape_of(KernelMode::kSpmd, {.teams = 2, .threads = 9}, 0, {.thread_limit = 4}),
            Shape(2, 4));
}

TEST(Geometry, LeavesABareKernelAsItAsks) {
  const Geometry geometry =
      choose_geometry({.teams = 2, .threads = 5000, .teams_yz = {3, 0}, .threads_yz = {0, 4}}, {},
                      kOccupancy, kLimits, {.teams = 9});
  EXPECT_EQ(geometry.teams, (Extent{2, 3, 1}));
  EXPECT_EQ(geometry.threads, (Extent{5000, 1, 4}));
}

TEST(Geometry, IsWithinEveryLimit) {
  Dice dice(1);
  const auto any = [&](size_t bits) {
    return dice.one_in(2) ? 0 : dice.below(size_t{1} << dice.below(bits));
  };
  constexpr std::array kModes{KernelMode::kGeneric, KernelMode::kSpmd, KernelMode::kConverted,
                              KernelMode::kSpmdWithoutLoop};
  for (int round = 0; round < 20000; ++round) {
    const backend::Launch launch{.teams = uint32_t(any(32)),
                                 .threads = uint32_t(any(32)),
                                 .thread_limit = uint32_t(any(12)),
                                 .trip_count = any(64)};
    const abi::KernelEnvironment kernel{.mode = kModes[dice.below(kModes.size())],
                                        .most_threads = int32_t(any(12)),
                                        .reduction_bytes = int32_t(any(8))};
    const Occupancy occupancy{.warp_size = dice.one_in(2) ? 32U : 64U,
                              .most_threads = 1024U >> dice.below(5),
                              .resident_threads = uint32_t(any(12))};
    const auto [teams, threads] = choose_geometry(launch, kernel, occupancy, kLimits, {});
    ASSERT_GE(teams[0], 1U);
    ASSERT_GE(threads[0], 1U);
    ASSERT_LE(teams[0], launch.teams > 0 ? launch.teams : kLimits.most_teams);
    ASSERT_LE(uint64_t{teams[0]} * threads[0], kLimits.most_threads);
    ASSERT_LE(threads[0], occupancy.most_threads);
    if (kernel.most_threads > 0) ASSERT_LE(threads[0], uint32_t(kernel.most_threads));
    const bool has_main_warp = kernel.mode == KernelMode::kGeneric && threads[0] > 1;
    if (has_main_warp) ASSERT_GT(threads[0], occupancy.warp_size);
    const uint32_t workers = threads[0] - (has_main_warp ? occupancy.warp_size : 0);
    if (launch.thread_limit > 0) ASSERT_LE(workers, launch.thread_limit);
  }
}

}  // namespace
}  // namespace gantry::gpu
