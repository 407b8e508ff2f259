#include "backends/sim/backend.h"

#include "abi/images.h"
#include "backends/sim/device.h"

namespace gantry::sim {

bool Backend::recognises(backend::Image image) {
  const abi::ImageKind kind = abi::describe_image(image);
  return kind.is_ir && kind.vendor != abi::GpuVendor::kNone;
}

int Backend::fit(int /*index*/, backend::Image image) {
  return abi::describe_image(image).is_for_simulator ? 2 : 1;
}

backend::Device& Backend::open(int index, int device_number) {
  auto* device = new Device(host_, runners_, index, device_number);
  const std::scoped_lock guard(runners_.lock());
  return *devices_.emplace_back(device);
}

void Backend::lock_for_fork() {
  runners_.lock().lock();
  for (Device* device : devices_) device->lock().lock();
}

void Backend::resume_after_fork(bool in_child) {
  for (Device* device : devices_) device->lock().unlock();
  runners_.resume_after_fork(in_child);
  runners_.lock().unlock();
}

}  // namespace gantry::sim
