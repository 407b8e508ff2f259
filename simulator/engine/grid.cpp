#include "simulator/engine/grid.h"

#include <algorithm>

#include "backends/gpu/stack_size.h"
#include "simulator/engine/stacks.h"

namespace gantry::sim {
namespace {

// Large shares keep a host thread on consecutive memory; many of them balance the load.
constexpr uint64_t kSharesPerHostThread = 32;
constexpr uint64_t kLargestShare = 1024;

// A small recursive frame may be this many times larger on the host, with checks and no optimiser.
constexpr size_t kFrameGrowth = 8;

/// A kernel without a dynamic stack never uses more than its known frames, so the rule suits it
/// too.
uint32_t gpu_stack_bytes(const Launch& launch) {
  const Vendor vendor = launch.image->vendor;
  const auto rule = vendor == Vendor::kAmd ? gpu::amd_stack_bytes : gpu::nvidia_stack_bytes;
  return std::min<size_t>(rule(launch.kernel->stack_bytes, launch.stack_setting),
                          limits_of(vendor).stack_bytes);
}

}  // namespace

Grid::Grid(const Launch& launch)
    : launch_(launch),
      registers_{.grid = launch.grid,
                 .block = launch.block,
                 .warp_size = launch.image->warp_size,
                 .shared_bytes = launch.kernel->shared_extent + launch.dynamic_shared_bytes,
                 .dynamic_shared_bytes = launch.dynamic_shared_bytes,
                 .lds_id = launch.kernel->lds_id,
                 .stack_bytes = gpu_stack_bytes(launch),
                 .arguments = launch.arguments.data()},
      teams_(uint64_t{launch.grid[0]} * launch.grid[1] * launch.grid[2]) {
  const uint32_t stacks_per_team =
      launch.kernel->may_wait != 0 ? launch.block[0] * launch.block[1] * launch.block[2] : 1;
  const uint32_t teams_at_once = kStackBudget / stacks_per_team;
  host_threads_ = std::min<uint64_t>(teams_, std::clamp(launch.host_threads, 1U, teams_at_once));
  most_resident_ = teams_at_once / host_threads_;
  share_size_ =
      std::clamp<uint64_t>(teams_ / (host_threads_ * kSharesPerHostThread), 1, kLargestShare);

  DispatchPacket& packet = registers_.packet;
  ImplicitArguments& implicit = registers_.implicit;
  for (uint16_t axis = 0; axis < 3; ++axis) {
    packet.block[axis] = implicit.block[axis] = launch.block[axis];
    packet.grid_in_threads[axis] = launch.grid[axis] * launch.block[axis];
    if (axis == 0 || packet.grid_in_threads[axis] > 1)
      packet.dimensions = implicit.dimensions = axis + 1;
  }
  packet.stack_bytes = registers_.stack_bytes;
  packet.shared_bytes = launch.kernel->shared_bytes + launch.dynamic_shared_bytes;
  implicit.grid = launch.grid;
  implicit.dynamic_shared_bytes = launch.dynamic_shared_bytes;
}

size_t Grid::host_stack_bytes() const {
  return limits_of(launch_.image->vendor).stack_bytes +
         kFrameGrowth * std::max<size_t>(launch_.stack_setting, gpu::kDynamicStackBytes);
}

Share Grid::take_share() {
  const uint64_t first = std::min(next_team_.fetch_add(share_size_), teams_);
  return {.next = first, .end = std::min(first + share_size_, teams_)};
}

}  // namespace gantry::sim
