#include "backends/mpi/start.h"

#include <dirent.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <set>

#include "backends/gpu/jit.h"
#include "base/detached_thread.h"
#include "base/diagnostics.h"
#include "base/file.h"

namespace gantry::mpi {
namespace {

using Threads = std::set<pid_t>;

Threads threads_of_process() {
  Threads threads;
  DIR* folder = opendir("/proc/self/task");
  if (folder == nullptr) return threads;
  while (const dirent* entry = readdir(folder)) {
    if (const long thread = std::strtol(entry->d_name, nullptr, 10)) threads.insert(thread);
  }
  closedir(folder);
  return threads;
}

/// The link is gone from then on.
bool has_main_thread_ended() {
  return access("/proc/self/exe", F_OK) != 0 && access("/proc/self/task", F_OK) == 0;
}

/// After `main` has called pthread_exit, a process exits with its last thread. MPI's never end.
void exit_when_program_has_no_threads(const Threads& threads_of_mpi) {
  Threads others = threads_of_mpi;
  others.insert({getpid(), gettid()});
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, nullptr);
  do {
    sleep(1);
  } while (!has_main_thread_ended() || !std::ranges::includes(others, threads_of_process()));
  std::exit(EXIT_SUCCESS);
}

}  // namespace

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
  Transport* transport = start(at_exit);
  if (transport == nullptr) {
    base::fail("this program has started MPI itself, so it cannot run with `--devices mpi`");
  }
  return *transport;
}

Transport& start_transport_in_program(void (*at_exit)()) {
  const Threads before = threads_of_process();
  Transport& transport = start_transport(at_exit);
  static Threads& threads_of_mpi = *new Threads(threads_of_process());
  std::erase_if(threads_of_mpi, [&](pid_t thread) { return before.contains(thread); });
  base::start_detached<exit_when_program_has_no_threads>(threads_of_mpi);
  return transport;
}

}  // namespace gantry::mpi
