// The failure that ends a GPU's work, which ROCr reports on a thread of its own.
#pragma once

#include <atomic>
#include <string>

#include "backends/gpu/stream_device.h"
#include "backends/hsa/rocr.h"
#include "base/status.h"

namespace gantry::hsa {

/// Keeps the first failure of one GPU. Any thread may use it.
class Faults {
 public:
  using Health = gpu::StreamDevice::Health;

  void note_queue_error(hsa_status_t code);
  void note_event(const hsa_amd_event_t& event);
  void note_failed_copy();

  /// One load while all is well.
  base::Status status() const;
  Health health() const;

 private:
  struct Fault {
    Health health;
    std::string reason;
  };

  void note(Health health, std::string reason);

  std::atomic<const Fault*> first_ = nullptr;
};

}  // namespace gantry::hsa
