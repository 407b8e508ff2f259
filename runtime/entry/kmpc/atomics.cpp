// Atomic constructs as calls, which Intel's compilers make. The tables at the end generate them.
#include <cstdint>

#include "abi/export.h"
#include "abi/location.h"
#include "entry/wide_atomics.h"

namespace gantry::entry {
namespace {

#ifdef __SIZEOF_FLOAT128__
using Quad = __float128;
using ComplexQuad = __float128 _Complex;
#else
using Quad = long double;
using ComplexQuad = long double _Complex;
#endif
using ComplexFloat = float _Complex;
using ComplexDouble = double _Complex;
using ComplexLong = long double _Complex;
using Where = const abi::Location*;

template <class T>
struct Change {
  T before;
  T after;

  T captured(int wants_after) const { return wants_after != 0 ? after : before; }
};

/// Replaces `*x` by `compute(*x)`. It takes no lock where the compiler's own code would take none.
template <class T, class Compute>
Change<T> update(T* x, Compute compute) {
  Change<T> change;
  if constexpr (sizeof(T) <= sizeof(uint64_t)) {
    struct alignas(sizeof(T)) Word {
      T value;
    };
    if (reinterpret_cast<uintptr_t>(x) % sizeof(T) == 0) {
      auto* word = reinterpret_cast<Word*>(x);
      Word before;
      Word after;
      __atomic_load(word, &before, __ATOMIC_SEQ_CST);
      do {
        after.value = static_cast<T>(compute(before.value));
      } while (!__atomic_compare_exchange(word, &before, &after, /*weak=*/true, __ATOMIC_SEQ_CST,
                                          __ATOMIC_SEQ_CST));
      return {before.value, after.value};
    }
  }
  const std::scoped_lock guard(wide_atomics);
  change.before = *x;
  *x = change.after = static_cast<T>(compute(change.before));
  return change;
}

template <class T>
Change<T> compare_and_swap(T* x, T expected, T desired) {
  return update(x, [=](T old) { return old == expected ? desired : old; });
}

/// For an operator that only the compiled code knows.
using Operator = void (*)(void* result, void* left, void* right);

}  // namespace

GANTRY_API void __kmpc_atomic_start() { wide_atomics.lock(); }
GANTRY_API void __kmpc_atomic_end() { wide_atomics.unlock(); }

// NOLINTBEGIN(bugprone-macro-parentheses): T and R are types.

// In each `formula`, x is the variable's value and y the operand.
#define GANTRY_CHANGE(T, formula) update(at, [y]([[maybe_unused]] T x) { return formula; })

#define GANTRY_UPDATE(name, T, R, formula) \
  GANTRY_API void __kmpc_atomic_##name(Where, int, T* at, R y) { GANTRY_CHANGE(T, formula); }

// Captures return their value, except those of the smallest complex type.
#define GANTRY_RETURNING(name, T, R, formula)                                  \
  GANTRY_API T __kmpc_atomic_##name(Where, int, T* at, R y, int wants_after) { \
    return GANTRY_CHANGE(T, formula).captured(wants_after);                    \
  }
#define GANTRY_STORING(name, T, R, formula)                                                  \
  GANTRY_API void __kmpc_atomic_##name(Where, int, T* at, R y, T* result, int wants_after) { \
    *result = GANTRY_CHANGE(T, formula).captured(wants_after);                               \
  }

#define GANTRY_OPERATOR(name, T, formula) \
  GANTRY_UPDATE(name, T, T, formula)      \
  GANTRY_RETURNING(name##_cpt, T, T, formula)

// An operator whose operands may come in either order. `tail` names R if it is not T.
#define GANTRY_ONE_WAY(Capture, name, tail, T, R, op) \
  GANTRY_UPDATE(name##tail, T, R, x op y)             \
  Capture(name##_cpt##tail, T, R, x op y)
#define GANTRY_BOTH_WAYS(Capture, name, tail, T, R, op) \
  GANTRY_ONE_WAY(Capture, name, tail, T, R, op)         \
  GANTRY_UPDATE(name##_rev##tail, T, R, y op x)         \
  Capture(name##_cpt_rev##tail, T, R, y op x)

#define GANTRY_ARITHMETIC(Capture, type, tail, T, R)   \
  GANTRY_ONE_WAY(Capture, type##_add, tail, T, R, +)   \
  GANTRY_ONE_WAY(Capture, type##_mul, tail, T, R, *)   \
  GANTRY_BOTH_WAYS(Capture, type##_sub, tail, T, R, -) \
  GANTRY_BOTH_WAYS(Capture, type##_div, tail, T, R, /)

#define GANTRY_READ_AND_WRITE(type, T)                        \
  GANTRY_API T __kmpc_atomic_##type##_rd(Where, int, T* at) { \
    return update(at, [](T x) { return x; }).before;          \
  }                                                           \
  GANTRY_UPDATE(type##_wr, T, T, y)

#define GANTRY_NUMBER(type, T)                                      \
  GANTRY_ARITHMETIC(GANTRY_RETURNING, type, , T, T)                 \
  GANTRY_READ_AND_WRITE(type, T)                                    \
  GANTRY_API T __kmpc_atomic_##type##_swp(Where, int, T* at, T y) { \
    return GANTRY_CHANGE(T, y).before;                              \
  }

#define GANTRY_ORDERED(type, T)                 \
  GANTRY_NUMBER(type, T)                        \
  GANTRY_OPERATOR(type##_max, T, x < y ? y : x) \
  GANTRY_OPERATOR(type##_min, T, y < x ? y : x)

#define GANTRY_REAL(type, T) \
  GANTRY_ORDERED(type, T)    \
  GANTRY_ARITHMETIC(GANTRY_RETURNING, type, _fp, T, Quad)

#define GANTRY_INTEGER(bytes, T, U)                                                              \
  GANTRY_REAL(fixed##bytes, T)                                                                   \
  GANTRY_OPERATOR(fixed##bytes##_andb, T, x& y)                                                  \
  GANTRY_OPERATOR(fixed##bytes##_orb, T, x | y)                                                  \
  GANTRY_OPERATOR(fixed##bytes##_xor, T, x ^ y)                                                  \
  GANTRY_OPERATOR(fixed##bytes##_andl, T, x != 0 && y != 0)                                      \
  GANTRY_OPERATOR(fixed##bytes##_orl, T, x != 0 || y != 0)                                       \
  GANTRY_OPERATOR(fixed##bytes##_eqv, T, x ^ ~y)                                                 \
  GANTRY_OPERATOR(fixed##bytes##_neqv, T, x ^ y)                                                 \
  GANTRY_BOTH_WAYS(GANTRY_RETURNING, fixed##bytes##_shl, , T, T, <<)                             \
  GANTRY_BOTH_WAYS(GANTRY_RETURNING, fixed##bytes##_shr, , T, T, >>)                             \
  GANTRY_UPDATE(fixed##bytes##_mul_float8, T, double, x* y)                                      \
  GANTRY_UPDATE(fixed##bytes##_div_float8, T, double, x / y)                                     \
  GANTRY_BOTH_WAYS(GANTRY_RETURNING, fixed##bytes##u_div, , U, U, /)                             \
  GANTRY_BOTH_WAYS(GANTRY_RETURNING, fixed##bytes##u_shr, , U, U, >>)                            \
  GANTRY_ARITHMETIC(GANTRY_RETURNING, fixed##bytes##u, _fp, U, Quad)                             \
  GANTRY_API bool __kmpc_atomic_bool_##bytes##_cas(Where, int, T* at, T expected, T desired) {   \
    return compare_and_swap(at, expected, desired).before == expected;                           \
  }                                                                                              \
  GANTRY_API T __kmpc_atomic_val_##bytes##_cas(Where, int, T* at, T expected, T desired) {       \
    return compare_and_swap(at, expected, desired).before;                                       \
  }                                                                                              \
  GANTRY_API bool __kmpc_atomic_bool_##bytes##_cas_cpt(Where, int, T* at, T expected, T desired, \
                                                       T* if_failed) {                           \
    const T before = compare_and_swap(at, expected, desired).before;                             \
    if (before != expected) *if_failed = before;                                                 \
    return before == expected;                                                                   \
  }                                                                                              \
  GANTRY_API T __kmpc_atomic_val_##bytes##_cas_cpt(Where, int, T* at, T expected, T desired,     \
                                                   T* after) {                                   \
    const Change<T> change = compare_and_swap(at, expected, desired);                            \
    *after = change.after;                                                                       \
    return change.before;                                                                        \
  }                                                                                              \
  GANTRY_API void __kmpc_atomic_##bytes(Where, int, T* at, void* y, Operator apply) {            \
    update(at, [=](T x) {                                                                        \
      T result;                                                                                  \
      apply(&result, &x, y);                                                                     \
      return result;                                                                             \
    });                                                                                          \
  }

#define GANTRY_WIDER_OPERAND(type, tail, T, R)    \
  GANTRY_UPDATE(type##_add##tail, T, R, R(x) + y) \
  GANTRY_UPDATE(type##_sub##tail, T, R, R(x) - y) \
  GANTRY_UPDATE(type##_mul##tail, T, R, R(x) * y) \
  GANTRY_UPDATE(type##_div##tail, T, R, R(x) / y)

// NOLINTEND(bugprone-macro-parentheses)

GANTRY_INTEGER(1, int8_t, uint8_t)
GANTRY_INTEGER(2, int16_t, uint16_t)
GANTRY_INTEGER(4, int32_t, uint32_t)
GANTRY_INTEGER(8, int64_t, uint64_t)
GANTRY_REAL(float4, float)
GANTRY_REAL(float8, double)
GANTRY_REAL(float10, long double)
GANTRY_ORDERED(float16, Quad)
GANTRY_NUMBER(cmplx8, ComplexDouble)
GANTRY_NUMBER(cmplx10, ComplexLong)
GANTRY_NUMBER(cmplx16, ComplexQuad)
GANTRY_ARITHMETIC(GANTRY_STORING, cmplx4, , ComplexFloat, ComplexFloat)
GANTRY_READ_AND_WRITE(cmplx4, ComplexFloat)
GANTRY_WIDER_OPERAND(float4, _float8, float, double)
GANTRY_WIDER_OPERAND(cmplx4, _cmplx8, ComplexFloat, ComplexDouble)

GANTRY_API void __kmpc_atomic_cmplx4_swp(Where /*where*/, int /*thread*/, ComplexFloat* at,
                                         ComplexFloat y, ComplexFloat* before) {
  *before = GANTRY_CHANGE(ComplexFloat, y).before;
}

GANTRY_API void __kmpc_atomic_10(Where /*where*/, int /*thread*/, void* at, void* y,
                                 Operator apply) {
  const std::scoped_lock guard(wide_atomics);
  apply(at, at, y);
}

GANTRY_ALIAS(__kmpc_atomic_16, __kmpc_atomic_10);
GANTRY_ALIAS(__kmpc_atomic_20, __kmpc_atomic_10);
GANTRY_ALIAS(__kmpc_atomic_32, __kmpc_atomic_10);

}  // namespace gantry::entry
