// The part of counting that kernels do in line.
#include "simulator/costs/hooks.h"
#include "simulator/engine/hooks.h"

namespace gantry::costs {
extern "C" {

uint64_t gantry_position() { return sim::gantry_sim_thread.position; }
void gantry_set_position(uint64_t position) { sim::gantry_sim_thread.position = position; }

/// Returns whether the block's steps are to be noted.
uint32_t gantry_count_block(uint32_t site, uint64_t position) {
  auto* counters = static_cast<Counters*>(sim::gantry_sim_team.observer);
  if (counters == nullptr) return 0;
  ++counters->runs[site];
  return counters->keeps(position) ? 1 : 0;
}

void gantry_count_step(uint32_t is_kept, uint32_t site, uint64_t position, uint64_t value,
                       uint64_t bytes) {
  if (is_kept != 0) [[unlikely]] {
    gantry_sim_note_step(site, position, value, bytes);
  }
}
}
}  // namespace gantry::costs
