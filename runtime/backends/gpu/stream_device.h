// A real GPU: queues, staging and completion, over the streams of a vendor's driver.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>

#include "backends/device.h"
#include "backends/gpu/device.h"
#include "backends/gpu/stream.h"
#include "backends/gpu/stream_backend.h"
#include "backends/gpu/tuning.h"
#include "base/lock.h"

namespace gantry::gpu {

struct QueueResources;

/// A vendor derives from it, and adds the pure functions below, as well as identity(),
/// reaches_host_memory() and limits(), and reaches() if some peers are out of reach. Of those, only
/// limits() can count on the device having started.
class StreamDevice : public Device {
 public:
  enum class Health : uint8_t {
    kSound,
    kFaulted,  ///< A kernel trapped, or used a bad address or instruction.
    kLost      ///< The driver has shut down, or the hardware is gone.
  };

  StreamDevice(StreamBackend& family, int number, const Tuning& tuning = {});

  // Each of these starts the device if need be.
  base::Status load_code(backend::Image image, std::unique_ptr<Code>& code) final;
  backend::DeviceAddress allocate(size_t bytes, size_t alignment, backend::MemoryKind kind) final;
  void free(backend::DeviceAddress address, backend::MemoryKind kind) final;
  base::Status register_host_memory(uintptr_t address, size_t bytes,
                                    backend::DeviceAddress& on_device) final;
  void unregister_host_memory(uintptr_t address, size_t bytes) final;
  backend::Queue& borrow_queue(backend::QueueMode mode) final;
  void return_queue(backend::Queue& queue) final;
  base::Status find_native_handles(backend::NativeHandles& handles) final;
  base::Status borrow_foreign_stream(backend::ForeignStream*& stream) final;
  void return_foreign_stream(backend::ForeignStream& stream) final;

  bool is_alive() final;
  bool has_lost_driver() const { return family_.has_lost_driver(); }

  // The vendor's part. Several threads may call it at once, but only after start() has succeeded,
  // and never in the child of a fork; that goes for a Code too, which is then not destroyed.

  /// Called once, on first use, and a failure is final. It may not call the functions above.
  virtual base::Status start() = 0;

  /// Compiles `image` if it is IR, and loads it. It may call write(), read() and the like.
  virtual base::Status load_image(backend::Image image, std::unique_ptr<Code>& code) = 0;

  /// Zero if the memory is not to be had. `alignment` is a power of two, and `bytes` is not zero.
  virtual backend::DeviceAddress allocate_memory(size_t bytes, size_t alignment,
                                                 backend::MemoryKind kind) = 0;
  virtual void free_memory(backend::DeviceAddress address, backend::MemoryKind kind) = 0;

  /// As register_host_memory() and its opposite.
  virtual base::Status pin(uintptr_t address, size_t bytes, backend::DeviceAddress& on_device) = 0;
  virtual void unpin(uintptr_t address) = 0;

  /// Whether a stream can copy to and from all of this host memory as it is, at this address.
  virtual bool is_pinned(uintptr_t address, size_t bytes) = 0;

  /// Both are kept for reuse, and never destroyed.
  virtual base::Status make_stream(Stream::Use use, std::unique_ptr<Stream>& stream) = 0;
  virtual base::Status make_event(Event::Kind kind, std::unique_ptr<Event>& event) = 0;

  /// What the errors so far have shown.
  virtual Health health() = 0;

  virtual backend::NativeHandles native_handles() = 0;

 protected:
  ~StreamDevice() = default;

 private:
  friend StreamBackend;
  class GuardedCode;
  class RefusingQueue;

  base::Status ensure_started();
  void start_once();
  bool may_release();
  void pause_for_fork();

  StreamBackend& family_;
  StreamDevice* next_in_family_ = nullptr;
  QueueResources& resources_;
  backend::Queue& refusing_queue_;
  base::Lock start_lock_;
  base::Status start_failure_;
  std::atomic<bool> has_started_ = false;
};

}  // namespace gantry::gpu
