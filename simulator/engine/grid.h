// One launch: its teams, dealt to the host threads that work on it.
#pragma once

#include <atomic>
#include <cstdint>

#include "simulator/engine/hooks.h"
#include "simulator/engine/interface.h"
#include "simulator/engine/standstill.h"

namespace gantry::sim {

/// Team numbers from `next` up to `end`.
struct Share {
  uint64_t next = 0;
  uint64_t end = 0;
};

class Grid {
 public:
  /// `launch` is within the limits.
  explicit Grid(const Launch& launch);
  Grid(const Grid&) = delete;
  Grid& operator=(const Grid&) = delete;

  const Launch& launch() const { return launch_; }

  /// Those that all teams have in common.
  const TeamRegisters& registers() const { return registers_; }

  uint32_t host_threads() const { return host_threads_; }

  /// The stack that a thread's frames get here, where they are larger than on a GPU. It does not
  /// depend on the kernel, so that stacks last from launch to launch.
  size_t host_stack_bytes() const;

  /// How many teams one host thread may have under way.
  uint32_t most_resident() const { return most_resident_; }

  /// An empty share if no team is left.
  Share take_share();

  /// Returns true to the first caller, which is to report the failure.
  bool stop() { return !has_stopped_.exchange(true); }
  bool has_stopped() const { return has_stopped_.load(); }

  /// Returns true to the first caller.
  bool claim_warning() { return !has_warned_.exchange(true); }

  Standstill& standstill() { return standstill_; }

 private:
  const Launch& launch_;
  TeamRegisters registers_;
  uint64_t teams_;
  uint64_t share_size_;
  uint32_t host_threads_;
  uint32_t most_resident_;
  std::atomic<bool> has_stopped_ = false;
  std::atomic<bool> has_warned_ = false;
  alignas(64) std::atomic<uint64_t> next_team_ = 0;
  Standstill standstill_;
};

}  // namespace gantry::sim
