// The tests that checked kernels make in line.
#include "checker/shadow/hooks.h"

namespace gantry::check {
extern "C" {

void* gantry_guard_bounds(void* address, size_t bytes, void* object, size_t object_bytes,
                          SiteId site) {
  const size_t offset = reinterpret_cast<uintptr_t>(address) - reinterpret_cast<uintptr_t>(object);
  if (bytes == 0 || (bytes <= object_bytes && offset <= object_bytes - bytes)) [[likely]] {
    return address;
  }
  return gantry_check_overrun(address, bytes, object, object_bytes, site);
}

void gantry_guard_use(Taint taint) {
  if (taint != 0) [[unlikely]] {
    gantry_check_misuse(taint);
  }
}

void gantry_guard_computed(Taint taint) {
  if ((taint & kComputed) != 0) [[unlikely]] {
    gantry_check_misuse(taint);
  }
}
}
}  // namespace gantry::check
