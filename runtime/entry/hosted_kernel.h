// Calling a kernel that was compiled for the CPU device.
#pragma once

#include "backends/queue.h"
#include "base/call.h"

namespace gantry::entry {

/// `environment` goes to a kernel that has a parameter for it. Clang's ignore it, and Flang's hand
/// it to __kmpc_target_init.
inline void call_kernel(const backend::Launch& launch, const backend::Launch* environment) {
  const auto kernel = reinterpret_cast<base::AnyFunction>(launch.kernel);
  if (launch.environment == backend::EnvironmentParameter::kFirst) {
    base::call(kernel, const_cast<backend::Launch*>(environment), launch.arguments);
  } else if (launch.environment == backend::EnvironmentParameter::kLast) {
    base::call_with_array(kernel, launch.arguments, const_cast<backend::Launch*>(environment));
  } else if (launch.arguments.empty()) {
    kernel();
  } else {
    base::call(kernel, launch.arguments.front(), launch.arguments.subspan(1));
  }
}

}  // namespace gantry::entry
