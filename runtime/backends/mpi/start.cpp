#include "backends/mpi/start.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <unistd.h>

#include <cstdlib>

#include "backends/gpu/jit.h"
#include "base/diagnostics.h"
#include "base/file.h"

namespace gantry::mpi {

const char* take_token() {
  const char* path = std::getenv(kTokenVariable);
  if (path == nullptr) {
    return "the devices of other ranks need `mpirun -np N gantry run --devices mpi -- PROGRAM`";
  }
  const base::File pipe(open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC));
  char token = 0;
  if (read(pipe.descriptor(), &token, 1) == 1) return nullptr;
  return "another process of this job has taken the devices of the other ranks";
}

Transport& start_transport(void (*at_exit)()) {
  // Global, because MPI libraries open parts of their own that need their names.
  void* plugin = dlopen(gpu::installed_file("libgantry-mpi.so").c_str(), RTLD_NOW | RTLD_GLOBAL);
  if (plugin == nullptr) {
    base::fail("cannot load MPI: %s\n  build Gantry with this machine's MPI library installed",
               dlerror());
  }
  const auto start =
      reinterpret_cast<decltype(&gantry_mpi_start)>(dlsym(plugin, "gantry_mpi_start"));
  const Startup startup = start(at_exit);
  if (startup.transport == nullptr) base::fail("%s", startup.refusal);
  return *startup.transport;
}

}  // namespace gantry::mpi
