// What counted code uses.
//
// Lanes run one after another, so each step of a thread is noted with its position: a hash of the
// iterations of the loops, and of the calls, that it is in. Lanes that pass a site in the same
// position would pass it together on a GPU.
#pragma once

#include <cstdint>

#include "simulator/engine/interface.h"

namespace gantry::costs {

/// The lower bits of a position depend on iterations alone, and are 0 in the first of every loop.
inline constexpr unsigned kIterationBits = 40;

/// Entering a loop or a call multiplies the position by this.
inline constexpr uint64_t kPositionFactor = 0x9e3779b97f4a7c15;

/// What gantry_sim_team.observer points to in a counted launch.
class Counters : public sim::TeamObserver {
 public:
  /// Long loops are sampled by position, so a step is kept for all lanes or for none.
  bool keeps(uint64_t position) const {
    return (position << (64 - kIterationBits)) * kPositionFactor < threshold;
  }

  uint64_t* runs = nullptr;  ///< For the site of each block, how many lanes have come to it.
  uint64_t threshold = 0;

 protected:
  ~Counters() = default;
};

/// Notes a step of the current thread. `value` is an address, or the way that a branch takes.
extern "C" [[gnu::visibility("default")]] void gantry_sim_note_step(uint32_t site,
                                                                    uint64_t position,
                                                                    uint64_t value, uint64_t bytes);

}  // namespace gantry::costs
