// A copy between the host and a device, or on a device.
#pragma once

#include <cstddef>
#include <cstdint>

namespace gantry::backend {

struct Copy {
  /// kOnDevice may read from another device of the same backend.
  enum class Direction : uint8_t { kToDevice, kToHost, kOnDevice };

  uintptr_t destination;
  uintptr_t source;
  size_t bytes;
  Direction direction;

  /// A strided copy repeats, each time this much further on.
  size_t rows = 1;
  size_t destination_pitch = 0;
  size_t source_pitch = 0;
};

}  // namespace gantry::backend
