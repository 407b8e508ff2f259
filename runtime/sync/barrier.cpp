#include "sync/barrier.h"

#include <algorithm>

namespace gantry::sync {
namespace {

constexpr uint32_t nodes_above(uint32_t width) {
  return (width + Barrier::kFanIn - 1) / Barrier::kFanIn;
}

uint32_t count_nodes(uint32_t threads) {
  if (threads <= Barrier::kFanIn) return 0;
  uint32_t count = 0;
  for (uint32_t width = threads; width > 1; width = nodes_above(width)) count += nodes_above(width);
  return count;
}

}  // namespace

Barrier::Barrier(uint32_t threads, std::atomic<uint32_t>& gate)
    : gate_(gate), gate_fan_in_(threads <= kFanIn ? threads : 1), nodes_(count_nodes(threads)) {
  uint32_t first = 0;
  for (uint32_t children = threads; first < nodes_.size(); children = nodes_above(children)) {
    const uint32_t width = nodes_above(children);
    for (uint32_t i = 0; i < width; ++i) {
      Node& node = nodes_[first + i];
      node.fan_in = std::min(kFanIn, children - i * kFanIn);
      node.parent = width == 1 ? kNoParent : first + width + i / kFanIn;
      node.leads = i == 0;
    }
    first += width;
  }
}

Barrier::Outcome Barrier::climb(uint32_t thread, Round round) {
  for (uint32_t at = thread / kFanIn; at != kNoParent; at = nodes_[at].parent) {
    Node& node = nodes_[at];
    const Outcome outcome = count_in(node.arrivals, node.fan_in, round);
    if (outcome != Outcome::kOpened) return node.leads ? outcome : Outcome::kNothing;
  }
  return Outcome::kOpened;
}

bool Barrier::path_awaits_only_leader(Round round) const {
  for (uint32_t at = 0; at != kNoParent; at = nodes_[at].parent) {
    if (nodes_[at].arrivals.load() != round * nodes_[at].fan_in - 1) return false;
  }
  return true;
}

}  // namespace gantry::sync
