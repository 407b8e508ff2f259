// Counting the arrivals at a barrier. Waiting is the caller's business, since it may run tasks.
#pragma once

#include <atomic>
#include <cstdint>
#include <vector>

#include "base/os.h"

namespace gantry::sync {

/// A tree of counters that only ever count up, so nothing is reset and the last arrival is itself
/// the release. Up to kFanIn threads share one counter, the gate. In a larger team, neighbours
/// share a leaf, the last to reach a node goes on to its parent, and the gate, which every waiter
/// reads, is written once a round.
///
/// Thread 0 may hold its arrival back until all the others are in. That makes the end of one
/// parallel region and the start of the next the two halves of a single round.
///
/// Every operation is sequentially consistent, as base::Bell requires.
class Barrier {
 public:
  static constexpr uint32_t kFanIn = 4;

  /// Rounds are numbered from 1 and may wrap around.
  using Round = uint32_t;

  /// What an arrival changed for those who wait.
  enum class Outcome : uint8_t { kNothing, kMayAwaitOnlyLeader, kOpened };

  /// `gate` starts at zero. The caller owns it so that it can share a cache line with whatever
  /// the released threads read first.
  Barrier(uint32_t threads, std::atomic<uint32_t>& gate);

  Outcome arrive(uint32_t thread, Round round) {
    if (!nodes_.empty()) [[unlikely]] {
      const Outcome outcome = climb(thread, round);
      if (outcome != Outcome::kOpened) return outcome;
    }
    return count_in(gate_, gate_fan_in_, round);
  }

  bool is_open(Round round) const {
    return static_cast<int32_t>(gate_.load() - round * gate_fan_in_) >= 0;
  }

  /// Whether every thread but thread 0 has arrived.
  bool awaits_only_leader(Round round) const {
    if (nodes_.empty()) return gate_.load() == round * gate_fan_in_ - 1;
    return path_awaits_only_leader(round);
  }

 private:
  static constexpr uint32_t kNoParent = UINT32_MAX;

  struct alignas(base::kCacheLine) Node {
    std::atomic<uint32_t> arrivals = 0;
    uint32_t fan_in = 0;
    uint32_t parent = kNoParent;
    bool leads = false;  ///< Whether it lies on thread 0's way to the gate.
  };

  static Outcome count_in(std::atomic<uint32_t>& arrivals, uint32_t fan_in, Round round) {
    const uint32_t missing = round * fan_in - (arrivals.fetch_add(1) + 1);
    if (missing == 0) return Outcome::kOpened;
    return missing == 1 ? Outcome::kMayAwaitOnlyLeader : Outcome::kNothing;
  }

  Outcome climb(uint32_t thread, Round round);
  bool path_awaits_only_leader(Round round) const;

  std::atomic<uint32_t>& gate_;
  uint32_t gate_fan_in_;
  std::vector<Node> nodes_;  ///< Level by level, leaves first.
};

}  // namespace gantry::sync
