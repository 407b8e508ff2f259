// The functions of libdevice (__nv_*) and of ROCm (__ocml_*), for images built without them.
#include <algorithm>
#include <numbers>

#include "simulator/builtins/builtins.h"

namespace gantry::sim {
namespace {

using std::numbers::pi;
using std::numbers::sqrt2;
constexpr double kRootOfPi = 1 / std::numbers::inv_sqrtpi;
constexpr double kInfinity = std::numeric_limits<double>::infinity();

// The functions that the C library lacks. Their float versions round the double's result.

double sine_pi(double x) {
  const double near = std::remainder(x, 2);  // Exact, as are the reflections below.
  const double folded = std::fabs(near) > 0.5 ? std::copysign(1, near) - near : near;
  return folded == 0 ? std::copysign(0, x) : std::sin(pi * folded);
}

double cosine_pi(double x) {
  const double near = std::fabs(std::remainder(x, 2));
  return near < 0.25 ? std::cos(pi * near) : std::sin(pi * (0.5 - near));
}

double log_gamma(double x) {
  int sign = 0;
  return lgamma_r(x, &sign);
}

double scaled_erfc(double x) {
  if (x < -27) return kInfinity;
  if (x < 25) {
    const double square = x * x;
    return std::exp(square) * std::erfc(x) * (1 + std::fma(x, x, -square));
  }
  double sum = 1;  // The asymptotic series.
  for (int k = 10; k > 0; --k) sum = 1 - sum * (k - 0.5) / x / x;
  return sum / kRootOfPi / x;
}

/// For y up to a half. erf is concave, so Newton's method closes in from one side.
double small_inverse_erf(double y) {
  double x = y * kRootOfPi / 2;
  for (int step = 0; step < 6; ++step) x -= (std::erf(x) - y) * kRootOfPi / 2 * std::exp(x * x);
  return x;
}

double inverse_erfc(double y) {
  if (y == 0) return kInfinity;
  if (y > 1.5 && y <= 2) return -inverse_erfc(2 - y);
  if (y >= 0.5 && y <= 1.5) return small_inverse_erf(1 - y);
  // Newton's method on the logarithm, which neither underflows nor flattens out.
  const double target = std::log(y);
  double x = std::sqrt(-target);
  for (int step = 0; step < 8; ++step) {
    const double scaled = scaled_erfc(x);
    x += (std::log(scaled) - std::fma(x, x, target)) * scaled * kRootOfPi / 2;
  }
  return x;
}

double inverse_erf(double y) {
  return std::copysign(
      std::fabs(y) <= 0.5 ? small_inverse_erf(std::fabs(y)) : inverse_erfc(1 - std::fabs(y)), y);
}

/// The modified Bessel function of order 0 or 1, by its power series.
double bessel_i(int order, double x) {
  double term = order == 0 ? 1 : x / 2;
  double sum = term;
  for (int k = 1; std::fabs(term) > std::fabs(sum) * 0x1p-60; ++k) {
    term *= x * x / (4.0 * k * (k + order));
    sum += term;
  }
  return std::isnan(x) ? x : sum;
}

double length(double a, double b, double c, double d = 0) {
  return std::hypot(std::hypot(a, b), std::hypot(c, d));
}

template <class Real>
double length_of(int count, const Real* parts) {
  double whole = 0;
  for (int i = 0; i < count; ++i) whole = std::hypot(whole, parts[i]);
  return whole;
}

template <class Real>
void store_both(Real* sine, Real* cosine, double sine_value, double cosine_value) {
  *sine = sine_value;
  *cosine = cosine_value;
}

template <class Real>
Real sine_with_cosine(Real* cosine, double sine_value, double cosine_value) {
  *cosine = cosine_value;
  return sine_value;
}

}  // namespace

// These define a function for floats and one for doubles. `Real` is the type in both.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and parameter lists.
#define OVERLOADS(single, dual, parameters, ...)                                   \
  namespace floats {                                                               \
  using Real = float;                                                              \
  extern "C" auto single parameters->decltype(__VA_ARGS__) { return __VA_ARGS__; } \
  }                                                                                \
  namespace doubles {                                                              \
  using Real = double;                                                             \
  extern "C" auto dual parameters->decltype(__VA_ARGS__) { return __VA_ARGS__; }   \
  }
// NOLINTEND(bugprone-macro-parentheses)
#define NVIDIA(name, ...) OVERLOADS(nv_##name##f, nv_##name, __VA_ARGS__)
#define AMD(name, ...) OVERLOADS(ocml_##name##_f32, ocml_##name##_f64, __VA_ARGS__)
#define BOTH(nvidia, amd, ...) NVIDIA(nvidia, __VA_ARGS__) AMD(amd, __VA_ARGS__)
#define STANDARD_1(name) BOTH(name, name, (Real x), std::name(x))
#define STANDARD_2(name) BOTH(name, name, (Real x, Real y), std::name(x, y))
#define FAST(name, ...)                                               \
  extern "C" float nv_fast_##name##f(float x) { return __VA_ARGS__; } \
  extern "C" float ocml_native_##name##_f32(float x) { return __VA_ARGS__; }

STANDARD_1(acos)
STANDARD_1(acosh)
STANDARD_1(asin)
STANDARD_1(asinh)
STANDARD_1(atan)
STANDARD_1(atanh)
STANDARD_1(cbrt)
STANDARD_1(ceil)
STANDARD_1(cos)
STANDARD_1(cosh)
STANDARD_1(erf)
STANDARD_1(erfc)
STANDARD_1(exp)
STANDARD_1(exp2)
STANDARD_1(expm1)
STANDARD_1(fabs)
STANDARD_1(floor)
STANDARD_1(ilogb)
STANDARD_1(log)
STANDARD_1(log10)
STANDARD_1(log1p)
STANDARD_1(log2)
STANDARD_1(logb)
STANDARD_1(nearbyint)
STANDARD_1(rint)
STANDARD_1(round)
STANDARD_1(sin)
STANDARD_1(sinh)
STANDARD_1(sqrt)
STANDARD_1(tan)
STANDARD_1(tanh)
STANDARD_1(tgamma)
STANDARD_1(trunc)
STANDARD_2(atan2)
STANDARD_2(copysign)
STANDARD_2(fdim)
STANDARD_2(fmax)
STANDARD_2(fmin)
STANDARD_2(fmod)
STANDARD_2(hypot)
STANDARD_2(nextafter)
STANDARD_2(pow)
STANDARD_2(remainder)

BOTH(fma, fma, (Real x, Real y, Real z), std::fma(x, y, z))
BOTH(ldexp, ldexp, (Real x, int n), std::ldexp(x, n))
BOTH(scalbn, scalbn, (Real x, int n), std::scalbn(x, n))
BOTH(frexp, frexp, (Real x, int* exponent), std::frexp(x, exponent))
BOTH(modf, modf, (Real x, Real* whole), std::modf(x, whole))
BOTH(remquo, remquo, (Real x, Real y, int* quotient), std::remquo(x, y, quotient))
BOTH(powi, pown, (Real x, int n), std::pow(double{x}, n))
BOTH(exp10, exp10, (Real x), exp10(x))
BOTH(lgamma, lgamma, (Real x), log_gamma(x))
BOTH(j0, j0, (Real x), j0(x))
BOTH(j1, j1, (Real x), j1(x))
BOTH(y0, y0, (Real x), y0(x))
BOTH(y1, y1, (Real x), y1(x))
BOTH(cyl_bessel_i0, i0, (Real x), bessel_i(0, x))
BOTH(cyl_bessel_i1, i1, (Real x), bessel_i(1, x))
BOTH(sinpi, sinpi, (Real x), sine_pi(x))
BOTH(cospi, cospi, (Real x), cosine_pi(x))
BOTH(erfcx, erfcx, (Real x), scaled_erfc(x))
BOTH(erfinv, erfinv, (Real x), inverse_erf(x))
BOTH(erfcinv, erfcinv, (Real x), inverse_erfc(x))
BOTH(normcdf, ncdf, (Real x), std::erfc(-x / sqrt2) / 2)
BOTH(normcdfinv, ncdfinv, (Real x), -sqrt2* inverse_erfc(2 * double{x}))
BOTH(rsqrt, rsqrt, (Real x), 1 / std::sqrt(double{x}))
BOTH(rcbrt, rcbrt, (Real x), 1 / std::cbrt(double{x}))
BOTH(rhypot, rhypot, (Real x, Real y), 1 / length(x, y, 0))
BOTH(norm3d, len3, (Real x, Real y, Real z), length(x, y, z))
BOTH(rnorm3d, rlen3, (Real x, Real y, Real z), 1 / length(x, y, z))
BOTH(norm4d, len4, (Real x, Real y, Real z, Real w), length(x, y, z, w))
BOTH(rnorm4d, rlen4, (Real x, Real y, Real z, Real w), 1 / length(x, y, z, w))

NVIDIA(norm, (int count, const Real* parts), length_of(count, parts))
NVIDIA(rnorm, (int count, const Real* parts), 1 / length_of(count, parts))
NVIDIA(jn, (int n, Real x), jn(n, x))
NVIDIA(yn, (int n, Real x), yn(n, x))
NVIDIA(llrint, (Real x), to_integer<int64_t>(Rounding::kNearest, x))
NVIDIA(llround, (Real x), to_integer<int64_t>(Rounding::kToZero, std::round(x)))
NVIDIA(sincos, (Real x, Real* s, Real* c), store_both(s, c, std::sin(x), std::cos(x)))
NVIDIA(sincospi, (Real x, Real* s, Real* c), store_both(s, c, sine_pi(x), cosine_pi(x)))
OVERLOADS(nv_isinff, nv_isinfd, (Real x), std::isinf(x))
OVERLOADS(nv_isnanf, nv_isnand, (Real x), std::isnan(x))
OVERLOADS(nv_finitef, nv_isfinited, (Real x), std::isfinite(x))
OVERLOADS(nv_signbitf, nv_signbitd, (Real x), std::signbit(x))

AMD(sincos, (Real x, Real* c), sine_with_cosine(c, std::sin(x), std::cos(x)))
AMD(sincospi, (Real x, Real* c), sine_with_cosine(c, sine_pi(x), cosine_pi(x)))
AMD(isinf, (Real x), std::isinf(x))
AMD(isnan, (Real x), std::isnan(x))
AMD(isfinite, (Real x), std::isfinite(x))
AMD(signbit, (Real x), std::signbit(x))

FAST(cos, std::cos(x))
FAST(sin, std::sin(x))
FAST(tan, std::tan(x))
FAST(exp, std::exp(x))
FAST(log, std::log(x))
FAST(log2, std::log2(x))
FAST(log10, std::log10(x))
FAST(sqrt, std::sqrt(x))
FAST(exp10, exp10f(x))

extern "C" {
float nv_fast_powf(float x, float y) { return std::pow(x, y); }
float nv_fast_fdividef(float x, float y) { return x / y; }
void nv_fast_sincosf(float x, float* sine, float* cosine) { floats::nv_sincosf(x, sine, cosine); }
double ocml_pown_f16(double x, int n) { return std::pow(x, n); }
}

}  // namespace gantry::sim
