// What the command asks the library. The two ship together, so this is not a stable interface.
#pragma once

#include <cstddef>

namespace gantry::entry {

/// One device, or one backend that offers none. The strings last until the visitor returns.
struct DeviceReport {
  const char* backend;
  int number;               ///< -1 if unusable.
  const char* description;  ///< What it is, or why it is unusable.
};

}  // namespace gantry::entry

/// Reports, in order, what the backends named by GANTRY_DEVICES offer.
extern "C" void gantry_visit_devices(void (*visit)(const gantry::entry::DeviceReport*,
                                                   void* context),
                                     void* context);

/// Reports each of those backends that takes this kind of image, with the number 0 if it can run
/// it.
extern "C" void gantry_visit_backends_for(const void* bytes, size_t size,
                                          void (*visit)(const gantry::entry::DeviceReport*,
                                                        void* context),
                                          void* context);
