// Moving one variable of a reduction between threads, whatever its size and alignment. The repair
// in compiler/passes/repairs/reduction_helpers.cpp calls these.
#include "abi/ident.h"
#include "state.h"

namespace gantry::device {

extern "C" int32_t __kmpc_shuffle_int32(int32_t value, int16_t distance, int16_t width);
extern "C" void __kmpc_barrier(const abi::Location* where, int32_t thread);

namespace {

using AnyWord [[gnu::may_alias]] = uint32_t;
using AnyHalf [[gnu::may_alias]] = uint16_t;

GANTRY_PER_BLOCK Shared<uint32_t> word_of_warp[kMostThreads / 32];

[[gnu::always_inline]] inline uint32_t read_word(const char* address, uint32_t bytes) {
  if (bytes == 4) return *reinterpret_cast<const AnyWord*>(address);
  return bytes == 2 ? *reinterpret_cast<const AnyHalf*>(address) : static_cast<uint8_t>(*address);
}

[[gnu::always_inline]] inline void write_word(char* address, uint32_t bytes, uint32_t value) {
  if (bytes == 4) *reinterpret_cast<AnyWord*>(address) = value;
  if (bytes == 2) *reinterpret_cast<AnyHalf*>(address) = value;
  if (bytes == 1) *address = static_cast<char>(value);
}

}  // namespace

/// All lanes call it. Each gets the variable of the lane `distance` further up.
GANTRY_API [[gnu::always_inline]] void __gantry_shuffle_variable(char* to, const char* from,
                                                                 uint32_t bytes,
                                                                 uint32_t word_bytes,
                                                                 int16_t distance) {
  for (uint32_t at = 0; at < bytes; at += word_bytes) {
    const auto own = static_cast<int32_t>(read_word(from + at, word_bytes));
    write_word(to + at, word_bytes, __kmpc_shuffle_int32(own, distance, 0));
  }
}

/// All threads call it. Thread n gets the variable of the first lane of warp n.
GANTRY_API [[gnu::always_inline]] void __gantry_gather_variable(char* variable, uint32_t bytes,
                                                                uint32_t word_bytes,
                                                                uint32_t warps) {
  const uint32_t thread = gpu::thread_id();
  for (uint32_t at = 0; at < bytes; at += word_bytes) {
    __kmpc_barrier(nullptr, 0);
    if (thread % gpu::warp_size() == 0)
      word_of_warp[thread / gpu::warp_size()] = read_word(variable + at, word_bytes);
    __kmpc_barrier(nullptr, 0);
    if (thread < warps) write_word(variable + at, word_bytes, word_of_warp[thread]);
  }
}

}  // namespace gantry::device
