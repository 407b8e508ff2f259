#include "backends/sim/engine.h"

#include <dlfcn.h>

#include "backends/gpu/jit.h"
#include "base/diagnostics.h"
#include "base/lazy.h"

namespace gantry::sim {
namespace {

Engine load_engine() {
  void* library = dlopen(gpu::installed_file("libgantry-sim.so").c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) base::fail("cannot start the simulator: %s", dlerror());
  Engine loaded{};
  const auto find = [&]<class Function>(Function& function, const char* name) {
    function = reinterpret_cast<Function>(dlsym(library, name));
  };
  find(loaded.run, "gantry_sim_run");
  find(loaded.run_counted, "gantry_sim_run_counted");
  find(loaded.set_owner, "gantry_sim_set_owner");
  find(loaded.allocate, "gantry_sim_allocate");
  find(loaded.free, "gantry_sim_free");
  return loaded;
}

}  // namespace

const Engine& engine() {
  static constinit base::Lazy<Engine> loaded;
  return loaded.get(load_engine);
}

}  // namespace gantry::sim
