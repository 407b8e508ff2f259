// What the backends of real GPUs have in common: a driver that does not survive fork.
#pragma once

#include <atomic>

#include "backends/device.h"

namespace gantry::gpu {

class StreamDevice;

/// A vendor derives from it, and makes its StreamDevices in open().
class StreamBackend : public backend::Backend {
 public:
  constexpr explicit StreamBackend(backend::HostServices& host) : host_(host) {}

  backend::HostServices& host() const { return host_; }

  /// Call it on initialising the driver, if that can come before any device starts.
  void note_driver_use() { has_used_driver_ = true; }

  /// True in the child of a process that had used the driver. Nothing may call the driver then.
  bool has_lost_driver() const { return has_lost_driver_.load(); }

  void pause_for_fork() final;
  void lock_for_fork() final {}  // The child takes none of the devices' locks.
  void resume_after_fork(bool in_child) final;

 protected:
  ~StreamBackend() = default;

 private:
  friend StreamDevice;

  void enrol(StreamDevice& device);

  backend::HostServices& host_;
  std::atomic<bool> has_used_driver_ = false;
  std::atomic<bool> has_lost_driver_ = false;
  std::atomic<StreamDevice*> first_device_ = nullptr;
};

}  // namespace gantry::gpu
