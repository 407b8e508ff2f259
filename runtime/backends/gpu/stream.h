// What a vendor's driver does for a StreamDevice: ordered asynchronous commands, and events.
//
// Any thread may make any of these calls, so each one sees to what the driver needs of its thread,
// such as a current context. None comes before the device has started, or in the child of a fork.
// A failure's reason names the call and the driver's error; the caller adds what was running.
#pragma once

#include <cstddef>
#include <cstdint>

#include "backends/gpu/launcher.h"
#include "backends/queue.h"
#include "base/os.h"
#include "base/status.h"

namespace gantry::gpu {

/// A CUDA event or an HSA signal, of which a StreamTimeline makes its positions.
///
/// Once it is recorded, several threads may ask it at once, while another uses the stream. It is
/// recorded again, maybe in another stream of its device, only when it has been reached, no thread
/// is asking it, and every stream that was told to wait for it has got past that wait.
class Event {
 public:
  enum class Kind : uint8_t { kPlain, kTimed };

  virtual ~Event() = default;

  /// Never blocks. When it is reached, the host sees all that the commands before it wrote. Like
  /// wait(), it fails if a fault means that the event never will be.
  virtual base::Status query(bool& is_reached) = 0;
  virtual base::Status wait() = 0;

  /// When the device reached it, on the clock of base::now(). Only for a timed one that is reached.
  virtual base::Status read_time(base::Nanoseconds& time) = 0;
};

/// Runs commands in order, each seeing what those before it wrote. They start with no further call.
///
/// One thread at a time calls it. Only synchronize() waits for the device, though any call may wait
/// for room in a full queue. Once warm, none of them should allocate.
class Stream {
 public:
  enum class Use : uint8_t {
    kRuntime,  ///< Streams of this kind may share a hardware queue.
    kForeign   ///< The program adds its own work through native(), which events must cover.
  };

  virtual ~Stream() = default;

  /// It is not empty, and has any alignment and any pitches. A host end lies in MemoryKind::kHost
  /// memory of this device, or has passed StreamDevice::is_pinned(). Each end of a kOnDevice copy
  /// is memory of any kind from this device or from one that it reaches().
  virtual base::Status copy(const backend::Copy& copy) = 0;

  /// It is not empty, and has any alignment.
  virtual base::Status fill(backend::DeviceAddress address, uint8_t value, size_t bytes) = 0;

  /// The arguments are valid only during the call.
  virtual base::Status dispatch(const Dispatch& dispatch) = 0;

  /// `event` is reached when the commands so far are done.
  virtual base::Status record(Event& event) = 0;

  /// Holds later commands back until `event`, recorded in another stream of this device, is
  /// reached. The calling thread does not wait.
  virtual base::Status wait_for(Event& event) = 0;

  /// Waits for the commands so far, the quickest way there is. Then the host sees what they wrote.
  virtual base::Status synchronize() = 0;

  /// What an interop object gives as `targetsync`: a CUstream, or an hsa_queue_t*.
  virtual void* native() = 0;
};

}  // namespace gantry::gpu
