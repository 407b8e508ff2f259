#include "ompt/debugger.h"

#include <omp-tools.h>

#include <array>
#include <cstring>

#include "abi/export.h"
#include "base/environment/environment.h"
#include "base/loader.h"

// The barrier keeps the compiler from dropping a call, and the name from merging the functions.
#define GANTRY_BREAKPOINT(name) \
  GANTRY_API [[gnu::noinline]] void name() { asm volatile("" : : "r"(#name) : "memory"); }

GANTRY_BREAKPOINT(ompd_dll_locations_valid)
GANTRY_BREAKPOINT(ompd_bp_parallel_begin)
GANTRY_BREAKPOINT(ompd_bp_parallel_end)
GANTRY_BREAKPOINT(ompd_bp_task_begin)
GANTRY_BREAKPOINT(ompd_bp_task_end)
GANTRY_BREAKPOINT(ompd_bp_thread_begin)
GANTRY_BREAKPOINT(ompd_bp_thread_end)
GANTRY_BREAKPOINT(ompd_bp_device_begin)
GANTRY_BREAKPOINT(ompd_bp_device_end)

extern "C" {
[[gnu::visibility("default")]] const char** ompd_dll_locations = nullptr;
[[gnu::visibility("default")]] constinit gantry::entry::ompt::DebugRoots gantry_debug_roots;
}

namespace gantry::entry::ompt {

void start_debugging() {
  gantry_debug_roots.gcc_adapter = team::PlainBody::adapter();
  gantry_debug_roots.record_from_running =
      reinterpret_cast<intptr_t>(&this_thread) - reinterpret_cast<intptr_t>(&task::running);
  if (base::settings().debug)
    gantry_debug_roots.settings = strdup(base::describe_settings(base::settings(), true).c_str());

  static constinit std::array<const char*, 2> locations{};
  std::string path = base::loaded_object_at(&locations).path;
  path.resize(path.rfind('/') + 1);
  locations[0] = strdup((path + "gantry/libgantry-ompd.so").c_str());
  ompd_dll_locations = locations.data();
  ompd_dll_locations_valid();
}

/// For the checker's signal handler: what the calling thread waits for, or null.
GANTRY_API const base::Waiting* gantry_current_wait() { return base::Waiting::innermost; }

}  // namespace gantry::entry::ompt
