// The product and the quotient of complex numbers, for code that did not include Clang's own.
#include "gpu.h"

namespace {

/// Dividing through by the divisor's larger part avoids an overflow on the way.
template <class Complex, class Real>
Complex divide(Real a, Real b, Real c, Real d) {
  if (c == 0 && d == 0) return {a / c, b / c};
  const bool is_flat = (c < 0 ? -c : c) >= (d < 0 ? -d : d);
  const Real ratio = is_flat ? d / c : c / d;
  if (is_flat) return {(a + b * ratio) / (c + d * ratio), (b - a * ratio) / (c + d * ratio)};
  return {(a * ratio + b) / (c * ratio + d), (b * ratio - a) / (c * ratio + d)};
}

}  // namespace

#pragma clang diagnostic ignored "-Wreturn-type-c-linkage"
#pragma clang diagnostic ignored "-Wcomplex-component-init"

GANTRY_LIBRARY_API _Complex float __divsc3(float a, float b, float c, float d) {
  return divide<_Complex float>(a, b, c, d);
}
GANTRY_LIBRARY_API _Complex double __divdc3(double a, double b, double c, double d) {
  return divide<_Complex double>(a, b, c, d);
}
GANTRY_LIBRARY_API _Complex float __mulsc3(float a, float b, float c, float d) {
  return {a * c - b * d, a * d + b * c};
}
GANTRY_LIBRARY_API _Complex double __muldc3(double a, double b, double c, double d) {
  return {a * c - b * d, a * d + b * c};
}
