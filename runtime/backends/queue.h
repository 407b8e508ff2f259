// Ordered work on a device.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <span>

#include "abi/device_runtime.h"
#include "backends/copy_command.h"
#include "backends/sync_point.h"
#include "base/call.h"
#include "base/os.h"
#include "base/status.h"

namespace gantry::backend {

/// An address in a device's memory, which the host must not dereference.
using DeviceAddress = uintptr_t;

/// A kernel in a loaded module. Only the backend knows what it points to.
using Kernel = void*;

/// Carries out a copy both of whose ends the host can reach.
inline void copy_on_host(const Copy& copy) {
  for (size_t row = 0; row < copy.rows; ++row) {
    std::memmove(reinterpret_cast<void*>(copy.destination + row * copy.destination_pitch),
                 reinterpret_cast<const void*>(copy.source + row * copy.source_pitch), copy.bytes);
  }
}

using abi::EnvironmentParameter;

struct Launch {
  Kernel kernel;
  std::span<const base::Word> arguments;
  EnvironmentParameter environment;
  uint32_t teams;         ///< 0 if the program leaves it open; likewise below.
  uint32_t threads;       ///< What one team is likely to use; the compiler may have inferred it.
  uint32_t thread_limit;  ///< From a clause on the target construct itself.
  uint64_t trip_count;
  uint32_t dynamic_shared_bytes;
  std::array<uint32_t, 2> teams_yz;  ///< Only bare kernels have more than one dimension.
  std::array<uint32_t, 2> threads_yz;
  uint32_t* granted_teams = nullptr;  ///< Unless null, says by the end how many teams ran.
  const void* construct = nullptr;    ///< An events::data::ConstructId.
};

class Device;

/// What happens when a queue has finished its work.
class Continuation {
 public:
  /// Called on a thread of the backend, or on one that polls. It may use the queue again.
  virtual void resume(base::Status status) = 0;

  /// In the child of a fork: whether this is for a thread that the child does not have.
  virtual bool is_orphaned() const { return false; }

 protected:
  ~Continuation() = default;
};

/// Runs commands in order, possibly later. One construct at a time gives it commands, and ends each
/// batch with finish() or then(). The spans, and the host memory that copies name, must stay valid
/// until the batch is over. A failure is reported at the end of its batch.
class Queue : public Timeline {
 public:
  /// The copies run in order too. A backend may merge small ones.
  virtual void copy(std::span<const Copy> copies) = 0;
  virtual void fill(DeviceAddress address, uint8_t value, size_t bytes) = 0;
  virtual void launch(const Launch& launch) = 0;

  /// The end of the commands so far, for the host to wait for. It lies on this queue's timeline.
  virtual SyncPoint mark() = 0;

  /// Waits for the commands so far.
  virtual base::Status finish() = 0;

  /// Returns at once. The commands progress, and `next` resumes, even if no thread waits or polls.
  /// Only for a deferred queue.
  virtual void then(Continuation& next) = 0;

  /// Says which other device the copies of kind kOnDevice read from, until the queue is returned.
  virtual void read_from(Device& /*source*/) {}

  /// A hint that the next batch is likely to begin by copying this to the host. It is memory
  /// that only the device's own queues change.
  virtual void read_ahead(DeviceAddress /*address*/, size_t /*bytes*/) {}

  /// By the end of the batch, `time` says when the device was done with the commands so far, on the
  /// clock of base::now(); or zero if the device cannot tell. Two of them time what lies between.
  virtual void stamp(base::Nanoseconds& time) { time = 0; }

  /// Whether the device can order queues by itself. Only then are the next two called.
  virtual bool can_follow() { return false; }

  /// Holds later commands back until the device reaches `point`, which must have come from submit()
  /// or ForeignStream::mark() on the same device.
  virtual void follow(SyncPoint /*point*/) {}

  /// Starts the commands so far, and returns their end if the device will reach it with no more
  /// help from the host.
  virtual std::optional<SyncPoint> submit() { return std::nullopt; }

 protected:
  ~Queue() = default;
};

}  // namespace gantry::backend
