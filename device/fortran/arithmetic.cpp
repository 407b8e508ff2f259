// The operations on numbers that Flang leaves to its library.
#include "host.h"

namespace gantry::device::fortran {
namespace {

/// Long division, in which every step is exact.
template <class Real>
Real mod(Real a, Real p, const char* file, int line) {
  if (p == 0) fail("%s:%u: MOD or MODULO by zero", text(file), line);
  if (!__builtin_isfinite(a) || __builtin_isnan(p)) return __builtin_nanf("");
  Real rest = __builtin_elementwise_abs(a);
  const Real divisor = __builtin_elementwise_abs(p);
  if (rest < divisor) return a;
  Real step = divisor;
  while (2 * step <= rest) step *= 2;
  while (rest >= divisor) {
    if (rest >= step) rest -= step;
    step /= 2;
  }
  return __builtin_elementwise_copysign(rest, a);
}

template <class Real>
Real modulo(Real a, Real p, const char* file, int line) {
  const Real rest = mod(a, p, file, line);
  return rest != 0 && (rest < 0) != (p < 0) ? rest + p : rest;
}

template <class Integer, class Real>
Integer nearest(Real x) {
  return static_cast<Integer>(__builtin_elementwise_round(x));
}

}  // namespace

GANTRY_LIBRARY_API float _FortranAModReal4(float a, float p, const char* file, int line) {
  return mod(a, p, file, line);
}

GANTRY_LIBRARY_API double _FortranAModReal8(double a, double p, const char* file, int line) {
  return mod(a, p, file, line);
}

GANTRY_LIBRARY_API float _FortranAModuloReal4(float a, float p, const char* file, int line) {
  return modulo(a, p, file, line);
}

GANTRY_LIBRARY_API double _FortranAModuloReal8(double a, double p, const char* file, int line) {
  return modulo(a, p, file, line);
}

// NINT. compiler/flang/nvidia-math.yaml says where the names come from.
GANTRY_API int32_t __gantry_nint_i32_f32(float x) { return nearest<int32_t>(x); }
GANTRY_API int32_t __gantry_nint_i32_f64(double x) { return nearest<int32_t>(x); }
GANTRY_API int64_t __gantry_nint_i64_f32(float x) { return nearest<int64_t>(x); }
GANTRY_API int64_t __gantry_nint_i64_f64(double x) { return nearest<int64_t>(x); }

}  // namespace gantry::device::fortran
