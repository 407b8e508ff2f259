// NVIDIA's intrinsics for ids, barriers, warps, fences and time.
#include "simulator/builtins/builtins.h"

namespace gantry::sim {
namespace {

constexpr uint32_t kWarpSize = 32;

enum class Shuffle : uint8_t { kUp, kDown, kButterfly, kIndex };

/// `control` has the bound within a segment in its low byte, and the segment's mask in the next.
uint64_t shuffle(Shuffle kind, uint32_t mask, uint64_t value, uint32_t operand, uint32_t control) {
  const auto self = static_cast<int>(lane());
  const auto amount = static_cast<int>(operand % kWarpSize);
  const auto segment = static_cast<int>((control >> 8) % kWarpSize);
  const int bound = (self & segment) | (static_cast<int>(control % kWarpSize) & ~segment);
  const int source = kind == Shuffle::kUp          ? self - amount
                     : kind == Shuffle::kDown      ? self + amount
                     : kind == Shuffle::kButterfly ? self ^ amount
                                                   : (self & segment) | (amount & ~segment);
  const bool is_in_range = kind == Shuffle::kUp ? source >= bound : source <= bound;
  return gantry_sim_meet(mask, WarpOperation::kShuffle, value, is_in_range ? source : self);
}

uint32_t ballot(uint32_t mask, bool vote) {
  return gantry_sim_meet(mask, WarpOperation::kBallot, vote ? 1 : 0, 0);
}

bool is_unanimous(BarrierVotes votes) { return votes.in_favour == votes.threads; }

}  // namespace

extern "C" {

uint32_t nvvm_read_ptx_sreg_tid_x() { return gantry_sim_thread.thread[0]; }
uint32_t nvvm_read_ptx_sreg_tid_y() { return gantry_sim_thread.thread[1]; }
uint32_t nvvm_read_ptx_sreg_tid_z() { return gantry_sim_thread.thread[2]; }
uint32_t nvvm_read_ptx_sreg_ntid_x() { return gantry_sim_team.block[0]; }
uint32_t nvvm_read_ptx_sreg_ntid_y() { return gantry_sim_team.block[1]; }
uint32_t nvvm_read_ptx_sreg_ntid_z() { return gantry_sim_team.block[2]; }
uint32_t nvvm_read_ptx_sreg_ctaid_x() { return gantry_sim_team.team[0]; }
uint32_t nvvm_read_ptx_sreg_ctaid_y() { return gantry_sim_team.team[1]; }
uint32_t nvvm_read_ptx_sreg_ctaid_z() { return gantry_sim_team.team[2]; }
uint32_t nvvm_read_ptx_sreg_nctaid_x() { return gantry_sim_team.grid[0]; }
uint32_t nvvm_read_ptx_sreg_nctaid_y() { return gantry_sim_team.grid[1]; }
uint32_t nvvm_read_ptx_sreg_nctaid_z() { return gantry_sim_team.grid[2]; }
uint32_t nvvm_read_ptx_sreg_warpsize() { return kWarpSize; }
uint32_t nvvm_read_ptx_sreg_warpid() { return thread_in_team() / kWarpSize; }
uint32_t nvvm_read_ptx_sreg_laneid() { return thread_in_team() % kWarpSize; }
uint32_t nvvm_read_ptx_sreg_lanemask_eq() { return 1U << lane(); }
uint32_t nvvm_read_ptx_sreg_lanemask_lt() { return (1U << lane()) - 1; }
uint32_t nvvm_read_ptx_sreg_lanemask_le() { return (2U << lane()) - 1; }
uint32_t nvvm_read_ptx_sreg_lanemask_ge() { return UINT32_MAX << lane(); }
uint32_t nvvm_read_ptx_sreg_lanemask_gt() { return (UINT32_MAX - 1) << lane(); }
uint32_t nvvm_read_ptx_sreg_dynamic_smem_size() { return gantry_sim_team.dynamic_shared_bytes; }

uint64_t nvvm_read_ptx_sreg_globaltimer() { return gantry_sim_nanoseconds(); }
uint32_t nvvm_read_ptx_sreg_clock() { return gantry_sim_nanoseconds(); }
uint64_t nvvm_read_ptx_sreg_clock64() { return gantry_sim_nanoseconds(); }
void nvvm_nanosleep(uint32_t /*nanoseconds*/) { gantry_sim_sleep(); }

void nvvm_membar_cta() { fence_team(); }
void nvvm_membar_gl() { fence_device(); }
void nvvm_membar_sys() { fence_device(); }

bool nvvm_isspacep_shared(const void* address) { return is_shared(address); }
bool nvvm_isspacep_local(const void* address) { return gantry_sim_is_private(address); }
bool nvvm_isspacep_global(const void* address) {
  return !is_shared(address) && !gantry_sim_is_private(address);
}

void nvvm_barrier_cta_sync_all(uint32_t id) { gantry_sim_barrier(id, kWholeTeam, false); }
void nvvm_barrier_cta_sync_count(uint32_t id, uint32_t count) {
  gantry_sim_barrier(id, count, false);
}
uint32_t nvvm_barrier_cta_red_popc_all(uint32_t id, bool vote) {
  return gantry_sim_barrier(id, kWholeTeam, vote).in_favour;
}
bool nvvm_barrier_cta_red_or_all(uint32_t id, bool vote) {
  return gantry_sim_barrier(id, kWholeTeam, vote).in_favour != 0;
}
bool nvvm_barrier_cta_red_and_all(uint32_t id, bool vote) {
  return is_unanimous(gantry_sim_barrier(id, kWholeTeam, vote));
}

uint32_t nvvm_activemask() { return gantry_sim_converge(WarpOperation::kBallot, 1, 0); }
uint32_t ptx_activemask_b32() { return nvvm_activemask(); }
void nvvm_bar_warp_sync(uint32_t mask) { ballot(mask, true); }
uint32_t nvvm_vote_ballot_sync(uint32_t mask, bool vote) { return ballot(mask, vote); }
bool nvvm_vote_any_sync(uint32_t mask, bool vote) { return ballot(mask, vote) != 0; }
bool nvvm_vote_all_sync(uint32_t mask, bool vote) { return ballot(mask, !vote) == 0; }
bool nvvm_vote_uni_sync(uint32_t mask, bool vote) {
  const uint32_t in_favour = ballot(mask, vote);
  return ballot(mask, !vote) == 0 || in_favour == 0;
}
uint32_t nvvm_match_any_sync_i32(uint32_t mask, uint32_t value) {
  return gantry_sim_meet(mask, WarpOperation::kMatch, value, 0);
}
uint32_t nvvm_match_any_sync_i64(uint32_t mask, uint64_t value) {
  return gantry_sim_meet(mask, WarpOperation::kMatch, value, 0);
}

#define SHUFFLE(name, kind)                                                          \
  uint64_t name(uint32_t mask, uint64_t value, uint32_t operand, uint32_t control) { \
    return shuffle(Shuffle::kind, mask, value, operand, control);                    \
  }
SHUFFLE(nvvm_shfl_sync_up_i32, kUp)
SHUFFLE(nvvm_shfl_sync_up_f32, kUp)
SHUFFLE(nvvm_shfl_sync_down_i32, kDown)
SHUFFLE(nvvm_shfl_sync_down_f32, kDown)
SHUFFLE(nvvm_shfl_sync_bfly_i32, kButterfly)
SHUFFLE(nvvm_shfl_sync_bfly_f32, kButterfly)
SHUFFLE(nvvm_shfl_sync_idx_i32, kIndex)
SHUFFLE(nvvm_shfl_sync_idx_f32, kIndex)
}

}  // namespace gantry::sim
