// A thread's rounding mode, floating-point traps and treatment of subnormal numbers.
#pragma once

#include <cstdint>

namespace gantry::base {

/// The C library's fegetmode would do, but it is in libm, which the runtime does not load.
class FloatControl {
 public:
  static FloatControl of_this_thread();

  void give_to_this_thread() const;

  bool operator==(const FloatControl&) const = default;

 private:
#if defined(__x86_64__)
  static constexpr uint32_t kExceptionFlags = 0x3f;

  uint16_t sse_ = 0;
  uint16_t x87_ = 0;
#else
  uint64_t register_ = 0;
#endif
};

#if defined(__x86_64__)

inline FloatControl FloatControl::of_this_thread() {
  FloatControl control;
  control.sse_ = static_cast<uint16_t>(__builtin_ia32_stmxcsr() & ~kExceptionFlags);
  asm volatile("fnstcw %0" : "=m"(control.x87_));
  return control;
}

inline void FloatControl::give_to_this_thread() const {
  __builtin_ia32_ldmxcsr(sse_ | (__builtin_ia32_stmxcsr() & kExceptionFlags));
  // The x87 unit would trap at once on an old flag whose mask is lifted, so its flags must go.
  asm volatile("fnclex; fldcw %0" : : "m"(x87_));
}

#else

inline FloatControl FloatControl::of_this_thread() {
  FloatControl control;
  control.register_ = __builtin_arm_rsr64("fpcr");
  return control;
}

inline void FloatControl::give_to_this_thread() const { __builtin_arm_wsr64("fpcr", register_); }

#endif

}  // namespace gantry::base
