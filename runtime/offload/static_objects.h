// The constructors and destructors of an image that lists them as kernels for the host to launch.
#pragma once

#include <vector>

#include "backends/device.h"

namespace gantry::offload {

class StaticObjects {
 public:
  StaticObjects(backend::Device& device, int number) : device_(device), number_(number) {}
  StaticObjects(const StaticObjects&) = delete;
  StaticObjects& operator=(const StaticObjects&) = delete;

  /// Runs the destructors, last first, unless `exit` has.
  ~StaticObjects();

  base::Status construct(backend::Kernel constructor) { return run(constructor); }
  void add_destructor(backend::Kernel destructor);

 private:
  base::Status run(backend::Kernel kernel);
  void destroy();

  backend::Device& device_;
  int number_;
  std::vector<backend::Kernel> destructors_;
};

}  // namespace gantry::offload
