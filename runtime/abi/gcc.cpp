#include "abi/gcc.h"

#include <algorithm>
#include <bit>
#include <climits>

namespace gantry::abi::gcc {
CancelKind decode_cancel_kind(int bit) {
  return static_cast<CancelKind>(std::bit_width(static_cast<unsigned>(bit)));
}

// Each argument is a word: a device type in 7 bits, a bit that puts the value in the next word, an
// identifier in 8 bits, and otherwise the value.
int thread_limit_in(const intptr_t* arguments) {
  constexpr intptr_t kValueFollows = 0x80;
  constexpr intptr_t kThreadLimitOfAnyDevice = 0x200;
  while (arguments != nullptr && *arguments != 0) {
    const intptr_t word = *arguments++;
    const intptr_t value = (word & kValueFollows) != 0 ? *arguments++ : word >> 16;
    if ((word & 0xffff & ~kValueFollows) == kThreadLimitOfAnyDevice) {
      return static_cast<int>(std::clamp<intptr_t>(value, 0, INT_MAX));
    }
  }
  return 0;
}

}  // namespace gantry::abi::gcc
