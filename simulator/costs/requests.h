// What the hardware makes of the lanes that pass a site together.
#pragma once

#include <cstdint>
#include <span>

#include "simulator/costs/sample.h"

namespace gantry::costs {

/// One thread at one site.
struct Step {
  uint64_t position;
  uint64_t value;  ///< An address, which in shared memory is an offset; or a branch's way.
  uint32_t site;
  uint16_t thread;
  uint16_t bytes : 15;
  uint16_t is_shared : 1;
};

/// Adds the requests of a site's `steps` in one team, which are sorted by position and thread.
/// Each counts `weight` times, but each warp only `teams` times.
void count_requests(std::span<const Step> steps, Operation operation, const Rules& rules,
                    double weight, double teams, WarpCounts& counts);

/// The distance between the addresses of most neighbouring lanes, or 0 if there is none.
int64_t usual_stride(std::span<const Step> steps);

}  // namespace gantry::costs
