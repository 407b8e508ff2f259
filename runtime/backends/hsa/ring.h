// One AQL queue: a ring of packets that the host writes and the GPU reads.
#pragma once

#include <atomic>
#include <span>

#include "backends/hsa/commands.h"
#include "backends/hsa/faults.h"
#include "backends/hsa/machine.h"
#include "backends/hsa/packets.h"
#include "base/lock.h"
#include "base/status.h"

namespace gantry::hsa {

/// Several streams may use it at once, and so may the program itself. It lives for ever.
class Ring {
 public:
  /// Its errors go to `faults`.
  static base::Status make(const Gpu& gpu, Faults& faults, CommandPool& commands, Ring*& ring);

  Ring(hsa_queue_t& queue, CommandPool& commands) : queue_(queue), commands_(commands) {}

  hsa_queue_t* native() const { return &queue_; }

  void add_stream() { ++streams_; }
  bool is_shared() const { return streams_ > 1; }

  /// Appends a few packets and rings the doorbell once. It waits while the ring is full.
  base::Status submit(std::span<const Packet> packets);

 private:
  base::Status wait_for_room(uint64_t end);

  hsa_queue_t& queue_;
  CommandPool& commands_;
  base::Lock lock_;  ///< Keeps the doorbell's values rising.
  std::atomic<int> streams_ = 0;
};

}  // namespace gantry::hsa
