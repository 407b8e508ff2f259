// Who shares a loop's iterations.
#pragma once

#include "state.h"

namespace gantry::device {

struct Sharers {
  uint32_t count;
  uint32_t index;  ///< The calling thread's; not below `count` if it gets nothing.
};

/// A doacross loop is left to one thread. Its iterations wait for each other, which lanes in
/// lockstep cannot do, and in order they never need to.
inline Sharers current_sharers() {
  const bool is_doacross = !team::is_plain() && state::place().has(Place::kInDoacross);
  return {.count = is_doacross ? 1 : state::team_size(), .index = state::thread_number()};
}

/// Whether a loop must give its last iteration to team::last_thread.
inline bool must_hand_over_last(Sharers sharers) {
  return !__gantry_is_lean() && team::last_thread != team::kAnyThread && sharers.count > 1;
}

/// Renumbers the threads to that end. Unchanged, `owner` would get the last iteration.
inline uint32_t index_for_last(Sharers sharers, uint32_t owner) {
  return (sharers.index + sharers.count + owner - team::last_thread) % sharers.count;
}

}  // namespace gantry::device
