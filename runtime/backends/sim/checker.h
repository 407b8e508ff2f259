// The simulated device's side of the checker, which is lib/gantry/libgantry-check.so.
#pragma once

#include "abi/device_runtime.h"
#include "backends/device.h"
#include "checker/shadow/image.h"
#include "events/data_events.h"
#include "simulator/engine/interface.h"

namespace gantry::sim {

class DeviceChecker : public events::data::Listener {
 public:
  /// What a launch for the engine does not say.
  struct Context {
    int device;
    events::data::ConstructId construct;  ///< Null for an image's constructors and destructors.
    const check::Image* image;
    abi::KernelMode mode;
  };

  static bool exists() { return events::data::are_heard(); }

  /// Only if it exists.
  static DeviceChecker& get() {
    return static_cast<DeviceChecker&>(events::data::gantry_data_listener());
  }

  /// As for a backend::Device.
  virtual backend::DeviceAddress allocate(int device, size_t bytes, size_t alignment,
                                          backend::MemoryKind kind) = 0;
  virtual void free(backend::DeviceAddress address) = 0;

  /// The image must stay loaded for ever.
  virtual void note_image(int device, const check::Image& image) = 0;

  /// Stands in for gantry_sim_run.
  virtual void run(const Context& context, const Launch& launch, Outcome& outcome) = 0;

 protected:
  ~DeviceChecker() = default;
};

}  // namespace gantry::sim
