// One GPU's primary context, which CUDA libraries in the same program share.
#pragma once

#include <atomic>

#include "backends/cuda/api.h"
#include "backends/cuda/driver.h"
#include "backends/cuda/machine.h"
#include "backends/gpu/stream_device.h"
#include "base/status.h"

namespace gantry::cuda {

/// Every call for a device goes through here. The context is current only during the call, so the
/// program's own choice of a current context or device is never disturbed.
class Context {
 public:
  using Health = gpu::StreamDevice::Health;

  Context(const Driver& driver, const Gpu& gpu) : driver_(driver), gpu_(gpu) {}

  /// Comes before any call. The context is kept until the process ends.
  base::Status retain() {
    return driver_.call(driver_.cuDevicePrimaryCtxRetain, &handle_, gpu_.handle);
  }

  const Driver& driver() const { return driver_; }
  const Gpu& gpu() const { return gpu_; }
  api::Context handle() const { return handle_; }
  Health health() const { return health_.load(); }

  /// As in `call(&Driver::cuEventRecord, event, stream)`.
  template <class... Parameters>
  base::Status call(Entry<Parameters...> Driver::* entry, Argument<Parameters>... arguments) {
    return driver_.status_of((driver_.*entry).name, attempt(entry, arguments...));
  }

  /// The same, for a caller to whom some errors are answers, or who can do nothing about any.
  template <class... Parameters>
  api::Result attempt(Entry<Parameters...> Driver::* entry, Argument<Parameters>... arguments) {
    api::Result result = driver_.cuCtxPushCurrent.address(handle_);
    if (result == api::Result::kSuccess) {
      result = (driver_.*entry).address(arguments...);
      api::Context popped = nullptr;
      driver_.cuCtxPopCurrent.address(&popped);  // If this fails, so does the next call.
    }
    if (result != api::Result::kSuccess) note(result);
    return result;
  }

 private:
  void note(api::Result error);

  const Driver& driver_;
  const Gpu& gpu_;
  api::Context handle_ = nullptr;
  std::atomic<Health> health_ = Health::kSound;
};

}  // namespace gantry::cuda
