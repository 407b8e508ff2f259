// Single operations: NVIDIA's instructions, which libdevice is made of, and the functions that both
// vendors' libraries have for them. Where the hardware approximates, these are exact.
#include <algorithm>
#include <bit>
#include <functional>

#include "simulator/builtins/builtins.h"

namespace gantry::sim {
namespace {

__extension__ using Uint128 = unsigned __int128;
__extension__ using Int128 = __int128;

/// The two results of an assembly block.
struct Pair {
  uint64_t low;
  uint64_t high;
};

Pair split(Uint128 x) {
  return {.low = static_cast<uint64_t>(x), .high = static_cast<uint64_t>(x >> 64)};
}

Uint128 join(uint64_t low, uint64_t high) { return Uint128{high} << 64 | low; }

template <class To>
constexpr auto kConvert = [](auto x) { return static_cast<To>(x); };
constexpr auto kReciprocal = [](auto x) { return 1 / x; };
constexpr auto kRoot = [](auto x) { return std::sqrt(x); };
constexpr auto kFused = [](auto x, auto y, auto z) { return std::fma(x, y, z); };

}  // namespace

#define ROUNDED_1(name, To, From, operation) \
  To name(Rounding rounding, From x) { return rounded(rounding, operation, x); }
#define ROUNDED_2(name, Real, operation) \
  Real name(Rounding rounding, Real x, Real y) { return rounded(rounding, operation, x, y); }
#define FUSED(name, Real)                                \
  Real name(Rounding rounding, Real x, Real y, Real z) { \
    return rounded(rounding, kFused, x, y, z);           \
  }

// Each operation is an intrinsic or instruction, a function of libdevice, and one of ROCm's.
#define BINARY(name, operation)                          \
  ROUNDED_2(nvvm_##name##_rounded_f, float, operation)   \
  ROUNDED_2(nvvm_##name##_rounded_d, double, operation)  \
  ROUNDED_2(ptx_##name##_rounded_f32, float, operation)  \
  ROUNDED_2(ptx_##name##_rounded_f64, double, operation) \
  ROUNDED_2(nv_f##name##_rounded, float, operation)      \
  ROUNDED_2(nv_d##name##_rounded, double, operation)     \
  ROUNDED_2(ocml_##name##_rounded_f32, float, operation) \
  ROUNDED_2(ocml_##name##_rounded_f64, double, operation)

#define UNARY(name, operation)                                  \
  ROUNDED_1(nvvm_##name##_rounded_f, float, float, operation)   \
  ROUNDED_1(nvvm_##name##_rounded_d, double, double, operation) \
  ROUNDED_1(nv_f##name##_rounded, float, float, operation)      \
  ROUNDED_1(nv_d##name##_rounded, double, double, operation)    \
  ROUNDED_1(ocml_##name##_rounded_f32, float, float, operation) \
  ROUNDED_1(ocml_##name##_rounded_f64, double, double, operation)

#define TO_INTEGER(name, Integer, Real) \
  Integer name(Rounding rounding, Real x) { return to_integer<Integer>(rounding, x); }

// `brief` and `full` are the type's names in the intrinsics and in libdevice.
#define CONVERSIONS(brief, full, Integer)                                \
  TO_INTEGER(nvvm_f2##brief##_rounded, Integer, float)                   \
  TO_INTEGER(nvvm_d2##brief##_rounded, Integer, double)                  \
  TO_INTEGER(nv_float2##full##_rounded, Integer, float)                  \
  TO_INTEGER(nv_double2##full##_rounded, Integer, double)                \
  ROUNDED_1(nvvm_##brief##2f_rounded, float, Integer, kConvert<float>)   \
  ROUNDED_1(nvvm_##brief##2d_rounded, double, Integer, kConvert<double>) \
  ROUNDED_1(nv_##full##2float_rounded, float, Integer, kConvert<float>)  \
  ROUNDED_1(nv_##full##2double_rounded, double, Integer, kConvert<double>)

#define EXACT(name)                                       \
  float nvvm_##name##_f(float x) { return std::name(x); } \
  double nvvm_##name##_d(double x) { return std::name(x); }

extern "C" {

BINARY(add, std::plus())
BINARY(sub, std::minus())
BINARY(mul, std::multiplies())
BINARY(div, std::divides())
UNARY(rcp, kReciprocal)
UNARY(sqrt, kRoot)
FUSED(nvvm_fma_rounded_f, float)
FUSED(nvvm_fma_rounded_d, double)
FUSED(nv_fmaf_rounded, float)
FUSED(nv_fmaf_ieee_rounded, float)
FUSED(nv_fma_rounded, double)
FUSED(ocml_fma_rounded_f32, float)
FUSED(ocml_fma_rounded_f64, double)
CONVERSIONS(i, int, int32_t)
CONVERSIONS(ui, uint, uint32_t)
CONVERSIONS(ll, ll, int64_t)
CONVERSIONS(ull, ull, uint64_t)
ROUNDED_1(nvvm_d2f_rounded, float, double, kConvert<float>)
ROUNDED_1(nv_double2float_rounded, float, double, kConvert<float>)
EXACT(floor)
EXACT(ceil)
EXACT(trunc)

// Despite their name, these round halves to even.
float nvvm_round_f(float x) { return std::nearbyint(x); }
double nvvm_round_d(double x) { return std::nearbyint(x); }

double nvvm_fabs(double x) { return std::fabs(x); }
float nvvm_fmin_f(float x, float y) { return std::fmin(x, y); }
float nvvm_fmax_f(float x, float y) { return std::fmax(x, y); }
double nvvm_fmin_d(double x, double y) { return std::fmin(x, y); }
double nvvm_fmax_d(double x, double y) { return std::fmax(x, y); }
float nvvm_saturate_f(float x) { return x > 0 ? std::fmin(x, 1.0F) : 0; }
float nvvm_sqrt_f(float x) { return std::sqrt(x); }
float nvvm_sqrt_approx_f(float x) { return std::sqrt(x); }
float nvvm_rsqrt_approx_f(float x) { return 1 / std::sqrt(double{x}); }
double nvvm_rsqrt_approx_d(double x) { return 1 / std::sqrt(x); }
double ptx_rsqrt_approx_f64(double x) { return 1 / std::sqrt(x); }
float nvvm_rcp_approx_f(float x) { return 1 / x; }
double nvvm_rcp_approx_d(double x) { return 1 / x; }
float ptx_rcp_approx_f32(float x) { return 1 / x; }
float nvvm_div_approx_f(float x, float y) { return x / y; }
float nvvm_div_full(float x, float y) { return x / y; }
float nvvm_sin_approx_f(float x) { return std::sin(x); }
float nvvm_cos_approx_f(float x) { return std::cos(x); }
float nvvm_lg2_approx_f(float x) { return std::log2(x); }
float nvvm_ex2_approx_f32(float x) { return std::exp2(x); }
float nv_saturatef(float x) { return nvvm_saturate_f(x); }
float nv_frsqrt_rounded(Rounding /*always nearest*/, float x) { return nvvm_rsqrt_approx_f(x); }

uint32_t nvvm_d2i_lo(double x) { return std::bit_cast<uint64_t>(x); }
uint32_t nvvm_d2i_hi(double x) { return std::bit_cast<uint64_t>(x) >> 32; }
double nvvm_lohi_i2d(uint32_t low, uint32_t high) {
  return std::bit_cast<double>(uint64_t{high} << 32 | low);
}
uint32_t nv_double2loint(double x) { return nvvm_d2i_lo(x); }
uint32_t nv_double2hiint(double x) { return nvvm_d2i_hi(x); }
double nv_hiloint2double(uint32_t high, uint32_t low) { return nvvm_lohi_i2d(low, high); }
uint32_t nv_float_as_int(float x) { return std::bit_cast<uint32_t>(x); }
uint32_t nv_float_as_uint(float x) { return std::bit_cast<uint32_t>(x); }
float nv_int_as_float(uint32_t x) { return std::bit_cast<float>(x); }
float nv_uint_as_float(uint32_t x) { return std::bit_cast<float>(x); }
uint64_t nv_double_as_longlong(double x) { return std::bit_cast<uint64_t>(x); }
double nv_longlong_as_double(uint64_t x) { return std::bit_cast<double>(x); }

int32_t nvvm_mulhi_i(int32_t x, int32_t y) { return int64_t{x} * y >> 32; }
uint32_t nvvm_mulhi_ui(uint32_t x, uint32_t y) { return uint64_t{x} * y >> 32; }
int64_t nvvm_mulhi_ll(int64_t x, int64_t y) { return Int128{x} * y >> 64; }
uint64_t nvvm_mulhi_ull(uint64_t x, uint64_t y) { return Uint128{x} * y >> 64; }
int32_t nvvm_mul24_i(int32_t x, int32_t y) { return int64_t{x << 8 >> 8} * (y << 8 >> 8); }
uint32_t nvvm_mul24_ui(uint32_t x, uint32_t y) { return (x & 0xffffff) * (y & 0xffffff); }
uint32_t nvvm_sad_i(int32_t x, int32_t y, uint32_t sum) { return sum + std::abs(int64_t{x} - y); }
uint32_t nvvm_sad_ui(uint32_t x, uint32_t y, uint32_t sum) { return sum + (x < y ? y - x : x - y); }
uint32_t ptx_bfind_shiftamt_u32(uint32_t x) { return x == 0 ? UINT32_MAX : std::countl_zero(x); }

// Each digit of `selector` picks a byte, or with its top bit that byte's sign.
uint32_t nvvm_prmt(uint32_t low, uint32_t high, uint32_t selector) {
  uint32_t result = 0;
  for (int place = 0; place < 4; ++place) {
    const uint32_t digit = selector >> 4 * place;
    const uint32_t byte = (uint64_t{high} << 32 | low) >> 8 * (digit & 7) & 0xff;
    result |= ((digit & 8) != 0 ? (byte >> 7) * 0xff : byte) << 8 * place;
  }
  return result;
}

int32_t nv_mulhi(int32_t x, int32_t y) { return nvvm_mulhi_i(x, y); }
uint32_t nv_umulhi(uint32_t x, uint32_t y) { return nvvm_mulhi_ui(x, y); }
int64_t nv_mul64hi(int64_t x, int64_t y) { return nvvm_mulhi_ll(x, y); }
uint64_t nv_umul64hi(uint64_t x, uint64_t y) { return nvvm_mulhi_ull(x, y); }
int32_t nv_mul24(int32_t x, int32_t y) { return nvvm_mul24_i(x, y); }
uint32_t nv_umul24(uint32_t x, uint32_t y) { return nvvm_mul24_ui(x, y); }
uint32_t nv_sad(int32_t x, int32_t y, uint32_t sum) { return nvvm_sad_i(x, y, sum); }
uint32_t nv_usad(uint32_t x, uint32_t y, uint32_t sum) { return nvvm_sad_ui(x, y, sum); }
uint32_t nv_byte_perm(uint32_t x, uint32_t y, uint32_t pick) {
  return nvvm_prmt(x, y, pick & 0x7777);
}
int32_t nv_hadd(int32_t x, int32_t y) { return (int64_t{x} + y) >> 1; }
int32_t nv_rhadd(int32_t x, int32_t y) { return (int64_t{x} + y + 1) >> 1; }
uint32_t nv_uhadd(uint32_t x, uint32_t y) { return (uint64_t{x} + y) >> 1; }
uint32_t nv_urhadd(uint32_t x, uint32_t y) { return (uint64_t{x} + y + 1) >> 1; }
uint32_t nv_brev(uint32_t x) { return __builtin_bitreverse32(x); }
uint64_t nv_brevll(uint64_t x) { return __builtin_bitreverse64(x); }
int nv_clz(uint32_t x) { return std::countl_zero(x); }
int nv_clzll(uint64_t x) { return std::countl_zero(x); }
int nv_ffs(int32_t x) { return __builtin_ffs(x); }
int nv_ffsll(int64_t x) { return __builtin_ffsll(x); }
int nv_popc(uint32_t x) { return std::popcount(x); }
int nv_popcll(uint64_t x) { return std::popcount(x); }
uint32_t nv_abs(int32_t x) { return std::abs(int64_t{x}); }
uint64_t nv_llabs(int64_t x) { return x < 0 ? -static_cast<uint64_t>(x) : x; }
int32_t nv_min(int32_t x, int32_t y) { return std::min(x, y); }
int32_t nv_max(int32_t x, int32_t y) { return std::max(x, y); }
uint32_t nv_umin(uint32_t x, uint32_t y) { return std::min(x, y); }
uint32_t nv_umax(uint32_t x, uint32_t y) { return std::max(x, y); }
int64_t nv_llmin(int64_t x, int64_t y) { return std::min(x, y); }
int64_t nv_llmax(int64_t x, int64_t y) { return std::max(x, y); }
uint64_t nv_ullmin(uint64_t x, uint64_t y) { return std::min(x, y); }
uint64_t nv_ullmax(uint64_t x, uint64_t y) { return std::max(x, y); }

// The blocks of assembly in libdevice that have several instructions.

Pair block_add_128(uint64_t a_low, uint64_t a_high, uint64_t b_low, uint64_t b_high) {
  return split(join(a_low, a_high) + join(b_low, b_high));
}
Pair block_sub_128(uint64_t a_low, uint64_t a_high, uint64_t b_low, uint64_t b_high) {
  return split(join(a_low, a_high) - join(b_low, b_high));
}
Pair block_mul_128(uint64_t a, uint64_t b) { return split(Uint128{a} * b); }
Pair block_mad_128(uint64_t a, uint64_t b, uint64_t c) { return split(Uint128{a} * b + c); }
uint64_t block_mad_64(uint32_t a, uint32_t b, uint32_t c) { return uint64_t{a} * b + c; }
double block_select_unless_different(double a, double b, double same, double different) {
  return std::islessgreater(a, b) ? different : same;
}
}

}  // namespace gantry::sim
