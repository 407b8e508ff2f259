// Registering device code, and what mappers and device code call.
#include <cstdint>
#include <cstdlib>
#include <string>

#include "abi/export.h"
#include "abi/offload.h"
#include "base/diagnostics.h"
#include "base/settings.h"
#include "entry/ranks.h"
#include "offload/devices.h"
#include "offload/items.h"
#include "offload/program.h"
#include "team/current.h"

namespace gantry::entry {

GANTRY_API void __tgt_register_lib(const abi::BinaryDescriptor* descriptor) {
  offload::registry::add(*descriptor);
}

GANTRY_API void __tgt_unregister_lib(const abi::BinaryDescriptor* descriptor) {
  offload::unregister_program(*descriptor);
}

GANTRY_API void __tgt_register_requires(int64_t requirements) {
  offload::registry::add_requirements(requirements);
}

// Everything starts on first use, and nothing is torn down.
GANTRY_API void __tgt_rtl_init() {}
GANTRY_API void __tgt_rtl_deinit() {}
GANTRY_API void __tgt_init_all_rtls() {}

GANTRY_API void __tgt_set_info_flag(uint32_t bits) {
  if (base::settings_are_read()) {
    return base::warn("__tgt_set_info_flag is ignored once OpenMP is in use; set GANTRY_LOG");
  }
  setenv("LIBOMPTARGET_INFO", std::to_string(bits).c_str(), /*replace=*/1);
}

GANTRY_API int64_t __tgt_mapper_num_components(const offload::Items* items) {
  return items->size();
}

GANTRY_API void __tgt_push_mapper_component(offload::Items* items, void* base, void* begin,
                                            int64_t size, int64_t type, const char* name) {
  items->add_component(base, begin, size, type, name);
}

// A kernel on the CPU device asks for its own version of a function that it has a host pointer to.
GANTRY_API void* __llvm_omp_indirect_call_lookup(void* function) {
  const int device = team::current().team().region().group->defaults->device;
  if (device == team::kHostDevice) return function;
  return reinterpret_cast<void*>(function_on_device(device, reinterpret_cast<uintptr_t>(function)));
}

}  // namespace gantry::entry
