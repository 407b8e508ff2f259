// An allocator on a GPU, whose handle holds all of its traits. The compiler makes such handles too.
#pragma once

#include <stdint.h>

namespace gantry::abi::device {

struct Allocator {
  static constexpr uint64_t kPools = 255;

  enum Fallback : uint8_t { kDefaultMemory, kNull, kAbort };

  uint64_t alignment_log : 6 = 0;
  Fallback fallback : 2 = kDefaultMemory;
  uint64_t pool : 8 = 0;          ///< Which of the device's counters has its bytes in use.
  uint64_t pool_bytes : 47 = 0;   ///< 0 for no limit.
  uint64_t is_of_device : 1 = 1;  ///< No handle of the host has this bit.

  static constexpr bool is_handle(uint64_t handle) { return handle >> 63 != 0; }
  static Allocator of(uint64_t handle) { return __builtin_bit_cast(Allocator, handle); }
  uint64_t handle() const { return __builtin_bit_cast(uint64_t, *this); }

  /// Takes the numbers of an omp_alloctrait_t, and returns whether the value is valid.
  bool set(uint64_t key, uint64_t value) {
    enum : uint8_t {
      kAlignmentKey = 2,
      kPoolSizeKey = 4,
      kFallbackKey = 5,
      kNullValue = 12,
      kAbortValue = 13
    };
    if (value == UINT64_MAX) return true;  // omp_atv_default
    if (key == kFallbackKey)
      fallback = value == kNullValue ? kNull : value == kAbortValue ? kAbort : kDefaultMemory;
    if (key == kPoolSizeKey) pool_bytes = value >> 47 == 0 ? value : 0;
    if (key != kAlignmentKey) return true;
    alignment_log = value != 0 ? __builtin_ctzl(value) : 0;
    return __builtin_popcountl(value) == 1;
  }
};

}  // namespace gantry::abi::device
