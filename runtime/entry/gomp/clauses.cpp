#include "entry/gomp/clauses.h"

#include <array>

#include "base/diagnostics.h"

namespace gantry::entry::gomp {

using abi::Dependence;
using abi::Schedule;
using abi::gcc::DependObject;

namespace {

enum DependKind : uint8_t { kIn = 1, kOut, kInOut, kMutexInOutSet, kInOutSet };

}  // namespace

abi::ScheduleCode decode_schedule(int64_t code) {
  constexpr int64_t kMonotonic = int64_t{1} << 31;
  // The last stands for nonmonotonic:runtime.
  constexpr std::array kKinds = {Schedule::kRuntime, Schedule::kStaticChunked, Schedule::kDynamic,
                                 Schedule::kGuided, Schedule::kRuntime};
  const auto kind = static_cast<size_t>(code & (kMonotonic - 1));
  if (kind >= kKinds.size()) base::fail("a loop has schedule %zu, which is from a newer GCC", kind);
  return {.kind = kKinds[kind], .ordered = false, .nonmonotonic = (code & kMonotonic) == 0};
}

Dependence decode(DependObject object) {
  const auto as = [&](uint8_t decoded) {
    return Dependence{.address = object.address, .length = 0, .kind = decoded};
  };
  switch (object.kind) {
    case kIn:
      return as(Dependence::kIn);
    case kOut:
    case kInOut:
      return as(object.address != 0 ? Dependence::kInOut : Dependence::kAllMemory);
    case kMutexInOutSet:
      return as(Dependence::kMutexInOutSet);
    case kInOutSet:
      return as(Dependence::kInOutSet);
    default:
      base::fail("a depend clause names a depend object that is destroyed or was never set");
  }
}

// The short form is {count, writers, items...}. The long form is {0, count, writers, mutexinoutset,
// readers, items...}, and the items that those three leave over point to depend objects.
void decode_dependences(const uintptr_t* list, Dependences& into) {
  if (list == nullptr || (list[0] == 0 && list[1] == 0)) return;
  const bool is_short = list[0] != 0;
  const uintptr_t* item = list + (is_short ? 2 : 5);
  const uintptr_t* end = item + list[is_short ? 0 : 1];
  const auto take = [&](uintptr_t count, DependKind kind) {
    for (; count > 0; --count) into.push_back(decode({*item++, kind}));
  };
  take(list[is_short ? 1 : 2], kInOut);
  if (is_short) return take(end - item, kIn);
  take(list[3], kMutexInOutSet);
  take(list[4], kIn);
  for (; item != end; ++item) into.push_back(decode(*reinterpret_cast<DependObject*>(*item)));
}

}  // namespace gantry::entry::gomp
