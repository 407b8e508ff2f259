#include "offload/static_objects.h"

#include <cxxabi.h>

#include "backends/batch.h"
#include "base/diagnostics.h"

namespace gantry::offload {

StaticObjects::~StaticObjects() {
  if (!destructors_.empty()) __cxxabiv1::__cxa_finalize(this);
}

void StaticObjects::add_destructor(backend::Kernel destructor) {
  destructors_.insert(destructors_.begin(), destructor);
  if (destructors_.size() > 1) return;
  __cxxabiv1::__cxa_atexit([](void* self) { static_cast<StaticObjects*>(self)->destroy(); }, this,
                           this);
}

base::Status StaticObjects::run(backend::Kernel kernel) {
  return backend::run_launch(device_, {.kernel = kernel, .teams = 1, .threads = 1});
}

void StaticObjects::destroy() {
  for (const backend::Kernel destructor : destructors_) {
    if (const base::Status status = run(destructor); !status.ok())
      base::fail("device %d failed in a destructor: %s", number_, status.reason());
  }
}

}  // namespace gantry::offload
