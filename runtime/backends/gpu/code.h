// An image as a vendor's driver has loaded it.
#pragma once

#include <cstddef>
#include <optional>

#include "backends/gpu/geometry.h"
#include "backends/queue.h"

namespace gantry::gpu {

struct Function {
  void* handle;  ///< The vendor's own, valid while its Code lives.
  Occupancy occupancy;
};

struct Variable {
  backend::DeviceAddress address;
  size_t bytes;
};

/// Destroying it unloads the image. One thread at a time asks it.
///
/// If the image has constructors or destructors, it has the kernels "nvptx$device$init" and "$fini"
/// or "amdgcn.device.init" and ".fini". They must be ready to run, on one thread with no arguments.
class Code {
 public:
  virtual ~Code() = default;

  virtual std::optional<Function> find_function(const char* name) = 0;
  virtual std::optional<Variable> find_variable(const char* name) = 0;
};

}  // namespace gantry::gpu
