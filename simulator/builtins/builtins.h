// The simulator's versions of GPU intrinsics and math functions. They are compiled to bitcode, and
// gantry-jit inlines them into kernels.
//
// A function's name says what it stands for: see lowering/builtin_calls.cpp. It may take and return
// wider types than the original, which lets one function serve all overloads of an intrinsic.
#pragma once

#include <cfenv>
#include <cmath>
#include <cstdint>
#include <limits>

#include "simulator/engine/hooks.h"

namespace gantry::sim {

inline uint32_t thread_in_team() {
  return gantry_sim_thread.row_start + gantry_sim_thread.thread[0];
}

inline uint32_t lane() { return thread_in_team() & (gantry_sim_team.warp_size - 1); }

inline bool is_shared(const void* address) {
  return reinterpret_cast<uintptr_t>(address) -
             reinterpret_cast<uintptr_t>(gantry_sim_team.shared) <
         gantry_sim_team.shared_bytes;
}

/// A team is one host thread, so only the compiler could reorder its accesses.
inline void fence_team() { __atomic_signal_fence(__ATOMIC_SEQ_CST); }
inline void fence_device() { __atomic_thread_fence(__ATOMIC_SEQ_CST); }

/// The first parameter of a function with "rounded" in its name.
enum class Rounding : uint32_t { kNearest, kToZero, kDown, kUp };

/// `operation(operands...)` in a rounding mode. The volatile copies pin it between the switches.
template <class Operation, class... Operands>
auto rounded(Rounding rounding, Operation operation, Operands... operands) {
  if (rounding == Rounding::kNearest) return operation(operands...);
  std::fesetround(rounding == Rounding::kToZero ? FE_TOWARDZERO
                  : rounding == Rounding::kDown ? FE_DOWNWARD
                                                : FE_UPWARD);
  const auto pinned = [](auto value) {
    const volatile auto copy = value;
    return copy;
  };
  const auto result = pinned(operation(pinned(operands)...));
  std::fesetround(FE_TONEAREST);
  return result;
}

/// As in PTX: it saturates, and a NaN gives 0 if both types have 32 bits, else just the top bit.
template <class Integer, class Real>
Integer to_integer(Rounding rounding, Real x) {
  using Range = std::numeric_limits<Integer>;
  if (std::isnan(x))
    return sizeof(Integer) + sizeof(Real) == 8 ? 0 : Integer{1} << (8 * sizeof(Integer) - 1);
  const double whole = rounding == Rounding::kNearest  ? std::nearbyint(x)
                       : rounding == Rounding::kToZero ? std::trunc(x)
                       : rounding == Rounding::kDown   ? std::floor(x)
                                                       : std::ceil(x);
  if (whole >= static_cast<double>(Range::max())) return Range::max();
  return whole <= static_cast<double>(Range::min()) ? Range::min() : static_cast<Integer>(whole);
}

}  // namespace gantry::sim
