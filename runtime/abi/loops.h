// How Clang describes a loop's schedule and a doacross nest. It is freestanding.
#pragma once

#include <stdint.h>

namespace gantry::abi {

/// `enum sched_type`, without its modifiers.
enum class Schedule : uint8_t {
  kStaticChunked = 33,
  kStatic = 34,
  kDynamic = 35,
  kGuided = 36,
  kRuntime = 37,
  kAuto = 38,
  kStaticSimd = 45,  ///< One block each, in multiples of the chunk.
  kGuidedSimd = 46,
  kRuntimeSimd = 47,
  kDistributeChunked = 91,
  kDistribute = 92,
  kLeagueChunked = 93,  ///< Chunks go to all threads of all teams. Clang 23, on GPUs only.
  kDistributeByDefault =
      128,  ///< Gantry's compilers: kDistributeChunked that no clause has asked for.
};

struct ScheduleCode {
  Schedule kind;
  bool ordered;
  bool nonmonotonic;
};

constexpr ScheduleCode decode_schedule(int32_t code) {
  constexpr int32_t kOrderedOffset = 32;
  constexpr int32_t kNonmonotonic = 1 << 30;
  const int32_t kind = code & 0xff;
  const bool ordered = kind >= 65 && kind <= 70;
  return {.kind = static_cast<Schedule>(ordered ? kind - kOrderedOffset : kind),
          .ordered = ordered,
          .nonmonotonic = (code & kNonmonotonic) != 0};
}

/// `struct kmp_dim`. Clang counts from zero and passes the trip count as `end`.
struct LoopDimension {
  int64_t begin;
  int64_t end;
  int64_t stride;
};

/// What a cancel construct names.
enum class CancelKind : uint8_t { kParallel = 1, kLoop = 2, kSections = 3, kTaskgroup = 4 };

}  // namespace gantry::abi
