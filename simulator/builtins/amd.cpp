// AMD's intrinsics.
#include <algorithm>
#include <array>
#include <bit>
#include <numbers>

#include "simulator/builtins/builtins.h"

namespace gantry::sim {
namespace {

uint64_t lanes_below() { return (uint64_t{1} << lane()) - 1; }

uint64_t read_lane(uint64_t value, uint32_t source) {
  return gantry_sim_converge(WarpOperation::kShuffle, value,
                             source & (gantry_sim_team.warp_size - 1));
}

/// The bit that stands for `x` in the mask of a class test: the two NaNs, and then from minus to
/// plus infinity.
template <class Real>
uint32_t class_of(Real x) {
  if (std::isnan(x)) return __builtin_issignaling(x) ? 1 : 2;
  const int size = std::isinf(x) ? 3 : std::isnormal(x) ? 2 : x != 0 ? 1 : 0;
  return 1U << (std::signbit(x) ? 5 - size : 6 + size);
}

template <class Real>
Real fraction_of(Real x) {
  const Real below_one = 1 - std::numeric_limits<Real>::epsilon() / 2;
  return std::min(x - std::floor(x), below_one);
}

/// The bit of 2/pi that is worth 2 to the power of -(place + 1). The hardware has 1,201 of them.
uint64_t bit_of_two_over_pi(int place) {
  static constexpr std::array<uint64_t, 19> kBits{
      0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041, 0xfe5163abdebbc561,
      0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e, 0xe88235f52ebb4484,
      0xe99c7026b45f7e41, 0x3991d639835339f4, 0x9c845f8bbdf9283b, 0x1ff897ffde05980f,
      0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d, 0x7527bac7ebe5f17b,
      0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b6bab};
  return place > 1200 ? 0 : kBits[place / 64] >> (63 - place % 64) & 1;
}

}  // namespace

extern "C" {

uint32_t amdgcn_workitem_id_x() { return gantry_sim_thread.thread[0]; }
uint32_t amdgcn_workitem_id_y() { return gantry_sim_thread.thread[1]; }
uint32_t amdgcn_workitem_id_z() { return gantry_sim_thread.thread[2]; }
uint32_t amdgcn_workgroup_id_x() { return gantry_sim_team.team[0]; }
uint32_t amdgcn_workgroup_id_y() { return gantry_sim_team.team[1]; }
uint32_t amdgcn_workgroup_id_z() { return gantry_sim_team.team[2]; }
uint32_t amdgcn_wavefrontsize() { return gantry_sim_team.warp_size; }
uint32_t amdgcn_lds_kernel_id() { return gantry_sim_team.lds_id; }
uint32_t amdgcn_groupstaticsize() {
  return gantry_sim_team.dynamic_shared - gantry_sim_team.shared;
}
const void* amdgcn_dispatch_ptr() { return &gantry_sim_team.packet; }
const void* amdgcn_implicitarg_ptr() { return &gantry_sim_team.implicit; }
const void* amdgcn_kernarg_segment_ptr() { return gantry_sim_team.arguments; }
bool amdgcn_is_shared(const void* address) { return is_shared(address); }
bool amdgcn_is_private(const void* address) { return gantry_sim_is_private(address); }

uint64_t amdgcn_s_memrealtime() { return gantry_sim_nanoseconds() / 10; }
uint64_t amdgcn_s_memtime() { return gantry_sim_nanoseconds(); }
void amdgcn_s_sleep(uint32_t /*duration*/) { gantry_sim_sleep(); }
void amdgcn_s_waitcnt(uint32_t /*counters*/) { fence_team(); }
void amdgcn_s_barrier() { gantry_sim_barrier(0, kWholeTeam, false); }

// It is no instruction, since a wave runs in lockstep. Here it is what keeps the lanes in step.
void amdgcn_wave_barrier() { gantry_sim_converge(WarpOperation::kBallot, 0, 0); }

uint32_t amdgcn_mbcnt_lo(uint32_t mask, uint32_t sum) {
  return sum + std::popcount(mask & lanes_below());
}
uint32_t amdgcn_mbcnt_hi(uint32_t mask, uint32_t sum) {
  return sum + std::popcount(mask & (lanes_below() >> 32));
}
uint64_t amdgcn_ballot(bool vote) {
  return gantry_sim_converge(WarpOperation::kBallot, vote ? 1 : 0, 0);
}
bool amdgcn_inverse_ballot(uint64_t mask) { return (mask >> lane() & 1) != 0; }
uint64_t amdgcn_readfirstlane(uint64_t value) {
  return gantry_sim_converge(WarpOperation::kFirst, value, 0);
}
uint64_t amdgcn_readlane(uint64_t value, uint32_t source) { return read_lane(value, source); }
uint32_t amdgcn_ds_bpermute(uint32_t address, uint32_t value) {
  return read_lane(value, address / 4);
}

double amdgcn_rcp(double x) { return 1 / x; }
double amdgcn_rsq(double x) { return 1 / std::sqrt(x); }
double amdgcn_sqrt(double x) { return std::sqrt(x); }
float amdgcn_exp2(float x) { return std::exp2(x); }
float amdgcn_log(float x) { return std::log2(x); }
double amdgcn_sin(double turns) { return std::sin(2 * std::numbers::pi * turns); }
double amdgcn_cos(double turns) { return std::cos(2 * std::numbers::pi * turns); }
float amdgcn_fract_f32(float x) { return fraction_of(x); }
double amdgcn_fract_f64(double x) { return fraction_of(x); }
bool amdgcn_class_f32(float x, uint32_t mask) { return (class_of(x) & mask) != 0; }
bool amdgcn_class_f64(double x, uint32_t mask) { return (class_of(x) & mask) != 0; }

float amdgcn_fmed3(float a, float b, float c) {
  if (std::isnan(a) || std::isnan(b) || std::isnan(c)) return std::fmin(std::fmin(a, b), c);
  return std::fmax(std::fmin(a, b), std::fmin(std::fmax(a, b), c));
}

double amdgcn_frexp_mant(double x) {
  int exponent = 0;
  return std::frexp(x, &exponent);
}

int amdgcn_frexp_exp(double x) { return std::isfinite(x) && x != 0 ? std::ilogb(x) + 1 : 0; }

// One of the runs of 53 bits of 2/pi that matter when reducing `x` to a quarter turn.
double amdgcn_trig_preop_f64(double x, uint32_t run) {
  const auto exponent = static_cast<int>(std::bit_cast<uint64_t>(x) >> 52 & 0x7ff);
  const int first = static_cast<int>(run % 32) * 53 + std::max(exponent - 1077, 0);
  uint64_t bits = 0;
  for (int place = first; place < first + 53; ++place) bits = 2 * bits + bit_of_two_over_pi(place);
  return std::ldexp(static_cast<double>(bits), (exponent >= 1968 ? 128 : 0) - 53 - first);
}
}

}  // namespace gantry::sim
