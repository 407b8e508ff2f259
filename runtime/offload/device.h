// One device, as programs know it.
#pragma once

#include "backends/device.h"
#include "offload/allocations.h"
#include "offload/modules.h"
#include "offload/plan.h"

namespace gantry::offload {

/// It lives for ever.
struct Device {
  Device(NamedBackend owner, int index, backend::Device& device, int device_number)
      : number(device_number),
        family(*owner.backend),
        hardware(device),
        data(device),
        modules(owner, index, device, number, data),
        allocations(device, number, data) {}

  const int number;
  backend::Backend& family;
  backend::Device& hardware;
  DataEnvironment data;
  Modules modules;
  Allocations allocations;
};

}  // namespace gantry::offload
