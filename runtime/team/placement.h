// Which place each thread of a team gets under a binding policy.
#pragma once

#include "base/icvs.h"

namespace gantry::team {

/// A thread's place and its place partition, as positions in base::Settings::places.
struct Placement {
  int place = -1;  ///< -1 when the thread is not bound.
  int first = 0;   ///< Where the partition starts. It may wrap around the end of the list.
  int count = 0;   ///< How many places the partition has.

  bool operator==(const Placement&) const = default;
};

/// The placement of thread `index` in a team of `team_size` started by a thread at `parent`, where
/// the whole list has `place_count` places. kTrue is kSpread. Under kFalse thread 0 stays where it
/// is and the others are unbound. An unbound parent counts as being at the start of its partition,
/// and an empty partition as the whole list.
Placement place_thread(base::Binding policy, Placement parent, int place_count, int team_size,
                       int index);

}  // namespace gantry::team
