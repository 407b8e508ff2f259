#include "backends/gpu/stream_device.h"

#include <cxxabi.h>

#include <tuple>
#include <utility>

#include "backends/gpu/failure.h"
#include "backends/gpu/queue_resources.h"
#include "backends/library_threads.h"
#include "base/diagnostics.h"

namespace gantry::gpu {

/// Stands in for every queue of a device that cannot be used, and says why at the end of a batch.
class StreamDevice::RefusingQueue final : public backend::Queue {
 public:
  explicit RefusingQueue(StreamDevice& device) : device_(device) {}

  void copy(std::span<const backend::Copy> /*copies*/) override {}
  void fill(backend::DeviceAddress /*address*/, uint8_t /*value*/, size_t /*bytes*/) override {}
  void launch(const backend::Launch& /*launch*/) override {}
  backend::SyncPoint mark() override { return {}; }
  base::Status finish() override { return device_.ensure_started(); }
  void then(backend::Continuation& next) override { next.resume(finish()); }

 private:
  bool has_reached(uint64_t /*position*/) override { return true; }
  void wait_for(uint64_t /*position*/) override {}

  StreamDevice& device_;
};

/// Keeps a vendor's Code from a driver that must no longer be called.
class StreamDevice::GuardedCode final : public Code {
 public:
  GuardedCode(StreamDevice& device, std::unique_ptr<Code> code)
      : device_(device), code_(std::move(code)) {}
  GuardedCode(const GuardedCode&) = delete;
  GuardedCode& operator=(const GuardedCode&) = delete;

  ~GuardedCode() override {
    if (!device_.may_release()) std::ignore = code_.release();
  }

  std::optional<Function> find_function(const char* name) override {
    return device_.has_lost_driver() ? std::nullopt : code_->find_function(name);
  }

  std::optional<Variable> find_variable(const char* name) override {
    return device_.has_lost_driver() ? std::nullopt : code_->find_variable(name);
  }

 private:
  StreamDevice& device_;
  std::unique_ptr<Code> code_;
};

StreamDevice::StreamDevice(StreamBackend& family, int number, const Tuning& tuning)
    : Device(family.host(), number),
      family_(family),
      resources_(*new QueueResources(*this, tuning)),
      refusing_queue_(*new RefusingQueue(*this)) {
  family.enrol(*this);
}

base::Status StreamDevice::ensure_started() {
  if (has_lost_driver()) [[unlikely]] {
    return base::Status::error(kLostToFork);
  }
  if (has_started_.load()) return {};
  const std::scoped_lock guard(start_lock_);
  if (!has_started_ && start_failure_.ok()) start_once();
  return has_started_ ? base::Status() : base::Status::error(start_failure_.reason());
}

void StreamDevice::start_once() {
  family_.note_driver_use();
  {
    const backend::LibraryThreadScope scope;
    start_failure_ = start();
  }
  if (!start_failure_.ok()) return;
  // Handlers run in reverse: deferred work ends, the Completer stops, and the driver shuts down.
  const auto stop = [](void* device) {
    StreamDevice& self = *static_cast<StreamDevice*>(device);
    if (!self.has_lost_driver()) self.resources_.completer.stop_for_exit();
  };
  __cxxabiv1::__cxa_atexit(stop, this, this);
  host().finish_work_at_exit();
  has_started_ = true;
}

// Drivers wait for the device before they free or unload, and work that `exit` has abandoned may
// never end.
bool StreamDevice::may_release() {
  return has_started_ && !has_lost_driver() && !resources_.completer.has_abandoned_work();
}

bool StreamDevice::is_alive() { return may_release() && health() == Health::kSound; }

void StreamDevice::pause_for_fork() { resources_.completer.pause_for_fork(); }

base::Status StreamDevice::load_code(backend::Image image, std::unique_ptr<Code>& code) {
  base::Status status = ensure_started();
  if (status.ok()) status = load_image(image, code);
  if (status.ok()) code = std::make_unique<GuardedCode>(*this, std::move(code));
  return status;
}

backend::DeviceAddress StreamDevice::allocate(size_t bytes, size_t alignment,
                                              backend::MemoryKind kind) {
  // A null address would be taken for a lack of memory.
  if (has_lost_driver()) base::fail("device %d failed: %s", number(), kLostToFork);
  return ensure_started().ok() ? allocate_memory(bytes != 0 ? bytes : 1, alignment, kind) : 0;
}

void StreamDevice::free(backend::DeviceAddress address, backend::MemoryKind kind) {
  if (may_release()) free_memory(address, kind);
}

base::Status StreamDevice::register_host_memory(uintptr_t address, size_t bytes,
                                                backend::DeviceAddress& on_device) {
  base::Status status = ensure_started();
  return status.ok() ? pin(address, bytes, on_device) : std::move(status);
}

void StreamDevice::unregister_host_memory(uintptr_t address, size_t /*bytes*/) {
  if (may_release()) unpin(address);
}

backend::Queue& StreamDevice::borrow_queue(backend::QueueMode mode) {
  if (!ensure_started().ok()) [[unlikely]] {
    return refusing_queue_;
  }
  return resources_.queues.borrow(mode);
}

void StreamDevice::return_queue(backend::Queue& queue) {
  if (&queue == &refusing_queue_ || has_lost_driver()) return;
  resources_.queues.give_back(static_cast<StreamQueue&>(queue));
}

base::Status StreamDevice::borrow_foreign_stream(backend::ForeignStream*& stream) {
  if (base::Status status = ensure_started(); !status.ok()) return status;
  StreamTimeline* timeline = nullptr;
  base::Status status = resources_.streams.borrow_foreign(timeline);
  stream = timeline;
  return status;
}

void StreamDevice::return_foreign_stream(backend::ForeignStream& stream) {
  if (!has_lost_driver()) resources_.streams.return_foreign(static_cast<StreamTimeline&>(stream));
}

base::Status StreamDevice::find_native_handles(backend::NativeHandles& handles) {
  base::Status status = ensure_started();
  if (status.ok()) handles = native_handles();
  return status;
}

}  // namespace gantry::gpu
