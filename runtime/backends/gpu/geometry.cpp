#include "backends/gpu/geometry.h"

#include <algorithm>

namespace gantry::gpu {
namespace {

using abi::KernelMode;

constexpr uint32_t kUsualThreads = 256;

/// Where each team takes a block of iterations, this many rounds of teams even out their times.
constexpr uint64_t kRoundsOfTeams = 16;

uint64_t divide_up(uint64_t count, uint64_t size) {
  return count / size + (count % size != 0 ? 1 : 0);
}

/// Lowers `value` to `bound`, unless that is open.
void bound_by(uint32_t& value, int64_t bound) {
  if (bound > 0 && bound < value) value = static_cast<uint32_t>(bound);
}

bool deals_iterations_to_threads(KernelMode mode) {
  return mode == KernelMode::kSpmd || mode == KernelMode::kSpmdWithoutLoop;
}

/// The threads that run one team's parallel regions.
uint32_t choose_workers(const backend::Launch& launch, const abi::KernelEnvironment& kernel,
                        const Preferences& preferences) {
  uint32_t workers = launch.threads;
  if (workers == 0) workers = preferences.teams_thread_limit;
  // Fewer threads would not spread a short loop any wider: the optimiser sizes a team's chunk by
  // the kernel's bound.
  if (workers == 0) workers = kernel.most_threads > 0 ? kernel.most_threads : kUsualThreads;
  // Only a generic kernel can change its own nthreads-var, so only it reads that.
  if (launch.threads == 0 && kernel.mode != KernelMode::kGeneric)
    bound_by(workers, preferences.threads);
  bound_by(workers, launch.thread_limit);
  bound_by(workers, preferences.thread_limit);
  return workers;
}

uint32_t choose_threads(uint32_t workers, const abi::KernelEnvironment& kernel,
                        const Occupancy& occupancy) {
  uint32_t most = occupancy.most_threads;
  bound_by(most, kernel.most_threads);
  if (kernel.mode != KernelMode::kGeneric) return std::min(workers, most);
  // The main thread needs a warp to itself. Without room for that, it runs alone.
  if (most <= occupancy.warp_size || workers == 1) return 1;
  return std::min(workers, most - occupancy.warp_size) + occupancy.warp_size;
}

uint64_t choose_teams(const backend::Launch& launch, const abi::KernelEnvironment& kernel,
                      uint32_t threads, uint64_t resident) {
  if (launch.trip_count == 0) return resident;
  const bool is_by_thread = deals_iterations_to_threads(kernel.mode);
  const uint64_t teams = is_by_thread ? divide_up(launch.trip_count, threads) : launch.trip_count;
  if (kernel.mode == KernelMode::kSpmdWithoutLoop) return teams;
  // Each team of a reduction pays for combining its threads, so there is only one round of them.
  if (kernel.reduction_bytes > 0) return std::min(teams, resident);
  return is_by_thread ? teams : std::min(teams, resident * kRoundsOfTeams);
}

Extent as_asked(uint32_t x, const std::array<uint32_t, 2>& yz) {
  return {std::max(x, 1U), std::max(yz[0], 1U), std::max(yz[1], 1U)};
}

}  // namespace

// An odd number of them, so that a thread's elements spread over the sets of a cache.
uint32_t choose_processors(const backend::Launch& launch, const abi::KernelEnvironment& kernel,
                           const Occupancy& occupancy, const Limits& limits) {
  if (kernel.reduction_bytes <= 0 || limits.iterations_worth_a_reduction == 0 ||
      launch.trip_count == 0 || !deals_iterations_to_threads(kernel.mode))
    return limits.processors;
  const uint64_t each = uint64_t{occupancy.resident_threads} * limits.iterations_worth_a_reduction;
  return std::min<uint64_t>(launch.trip_count / each | 1, limits.processors);
}

Geometry choose_geometry(const backend::Launch& launch, const abi::KernelEnvironment& kernel,
                         const Occupancy& occupancy, const Limits& limits,
                         const Preferences& preferences) {
  if (kernel.mode == KernelMode::kBare) {
    return {.teams = as_asked(launch.teams, launch.teams_yz),
            .threads = as_asked(launch.threads, launch.threads_yz)};
  }
  const uint32_t threads =
      choose_threads(choose_workers(launch, kernel, preferences), kernel, occupancy);
  const uint64_t warps = divide_up(threads, occupancy.warp_size);
  const uint32_t processors = choose_processors(launch, kernel, occupancy, limits);
  const uint64_t resident =
      processors *
      std::max<uint64_t>(occupancy.resident_threads / (warps * occupancy.warp_size), 1);

  uint64_t teams = launch.teams != 0 ? launch.teams : preferences.teams;
  if (teams == 0) teams = choose_teams(launch, kernel, threads, resident);
  teams = std::min({teams, uint64_t{limits.most_teams}, limits.most_threads / threads});
  return {.teams = {static_cast<uint32_t>(teams), 1, 1}, .threads = {threads, 1, 1}};
}

}  // namespace gantry::gpu
