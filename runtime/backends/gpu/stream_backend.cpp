#include "backends/gpu/stream_backend.h"

#include "backends/gpu/stream_device.h"

namespace gantry::gpu {

void StreamBackend::enrol(StreamDevice& device) {
  device.next_in_family_ = first_device_.load();
  while (!first_device_.compare_exchange_weak(device.next_in_family_, &device)) {
  }
}

void StreamBackend::pause_for_fork() {
  if (has_lost_driver()) return;
  for (StreamDevice* device = first_device_; device != nullptr; device = device->next_in_family_) {
    device->pause_for_fork();
  }
}

void StreamBackend::resume_after_fork(bool in_child) {
  if (in_child && has_used_driver_) has_lost_driver_ = true;
}

}  // namespace gantry::gpu
