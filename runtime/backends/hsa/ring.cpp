#include "backends/hsa/ring.h"

#include <unistd.h>

#include <algorithm>

namespace gantry::hsa {
namespace {

using base::Status;

constexpr uint32_t kPackets = 1024;
constexpr uint32_t kNoHint = UINT32_MAX;

/// The GPU wakes nobody when it frees a slot, and a full ring keeps it busy for far longer.
constexpr useconds_t kNapMicroseconds = 50;

void on_error(hsa_status_t code, hsa_queue_t* /*queue*/, void* faults) {
  static_cast<Faults*>(faults)->note_queue_error(code);
}

}  // namespace

Status Ring::make(const Gpu& gpu, Faults& faults, CommandPool& commands, Ring*& ring) {
  hsa_queue_t* queue = nullptr;
  Status status =
      rocr.queue_create(gpu.agent, std::min(kPackets, gpu.most_packets), HSA_QUEUE_TYPE_MULTI,
                        on_error, &faults, kNoHint, kNoHint, &queue);
  if (!status.ok()) return status;
  // Before the first packet, since a tool may ask for timestamps at any time after it.
  status = rocr.amd_profiling_set_profiler_enabled(queue, 1);
  if (status.ok()) {
    ring = new Ring(*queue, commands);
  } else {
    rocr.queue_destroy.unchecked(queue);
  }
  return status;
}

Status Ring::submit(std::span<const Packet> packets) {
  const std::scoped_lock guard(lock_);
  // Relaxed: it only claims slots, which the GPU ignores until their heads are written.
  uint64_t index = rocr.queue_add_write_index_relaxed(&queue_, packets.size());
  if (Status status = wait_for_room(index + packets.size()); !status.ok()) return status;
  for (const Packet& packet : packets) {
    Packet& slot = static_cast<Packet*>(queue_.base_address)[index++ % queue_.size];
    slot.body = packet.body;
    // Release: the GPU may read the body, the arguments and the signals as soon as it sees this.
    std::atomic_ref(slot.head).store(packet.head, std::memory_order_release);
  }
  rocr.signal_store_screlease(queue_.doorbell_signal, static_cast<hsa_signal_value_t>(index - 1));
  return {};
}

Status Ring::wait_for_room(uint64_t end) {
  while (end - rocr.queue_load_read_index_scacquire(&queue_) > queue_.size) {
    if (Status status = commands_.check_progress(); !status.ok()) return status;
    usleep(kNapMicroseconds);
  }
  return {};
}

}  // namespace gantry::hsa
