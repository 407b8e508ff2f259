// Starting the worksharing constructs that GCC leaves to the runtime.
#pragma once

#include <cstdint>

#include "abi/loops.h"
#include "events/events.h"
#include "team/partition.h"

namespace gantry::entry::gomp {

/// A loop's iterations, from bounds as GCC gives them: `end` is exclusive.
team::Space space_of(int64_t first, int64_t end, int64_t step);
team::Space space_of(bool ascends, uint64_t first, uint64_t end, uint64_t step);

/// A loop, or a sections construct as a loop over its sections.
struct Work {
  team::Space space;
  abi::ScheduleCode schedule;
  uint64_t chunk;  ///< 0 if the clause has none.
  bool is_sections = false;

  static Work sections(uint32_t count);

  /// The calling thread joins in.
  void begin(events::Caller caller) const;
};

constexpr abi::ScheduleCode monotonic(abi::Schedule kind) { return {kind, false, false}; }
constexpr abi::ScheduleCode nonmonotonic(abi::Schedule kind) { return {kind, false, true}; }

}  // namespace gantry::entry::gomp
