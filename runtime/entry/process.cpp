// Wires the layers together when the library is loaded, and carries them across fork.
#include <pthread.h>

#include <array>
#include <new>
#include <utility>

#include "backends/cpu/backend.h"
#include "backends/cuda/backend.h"
#include "backends/device.h"
#include "backends/hsa/backend.h"
#include "backends/mpi/backend.h"
#include "backends/on_demand_threads.h"
#include "backends/sim/backend.h"
#include "base/call.h"
#include "base/diagnostics.h"
#include "base/sanitizer.h"
#include "base/slab.h"
#include "entry/hosted_kernel.h"
#include "events/log.h"
#include "events/nvtx.h"
#include "memory/block.h"
#include "offload/devices.h"
#include "offload/pinned_memory.h"
#include "ompt/debugger.h"
#include "ompt/tool.h"
#include "task/submitters.h"
#include "team/current.h"
#include "team/league.h"
#include "team/root.h"
#include "team/thread.h"

namespace gantry::entry {
namespace {

class Services final : public backend::HostServices {
 public:
  void adopt_this_thread() override { team::adopt_this_thread(events::Thread::Kind::kOfBackend); }
  void finish_work_at_exit() override { team::finish_work_at_exit(); }

  void run_kernel(int device_number, const backend::Launch& launch) override {
    const team::KernelShape shape{.device = device_number,
                                  .thread_limit = static_cast<int>(launch.thread_limit),
                                  .dynamic_shared_bytes = launch.dynamic_shared_bytes,
                                  .trip_count = launch.trip_count,
                                  .code = launch.kernel,
                                  .granted_teams = launch.granted_teams};
    team::run_as_initial_thread(shape, [&] { call_kernel(launch, &launch); });
  }
};

constinit Services services;
[[clang::no_destroy]] constinit cpu::Backend cpu_backend(services);
[[clang::no_destroy]] constinit cuda::Backend cuda_backend(services);
[[clang::no_destroy]] constinit hsa::Backend hsa_backend(services);
[[clang::no_destroy]] constinit sim::Backend sim_backend(services);
constexpr std::array<backend::Backend*, 4> kLocalBackends{&cpu_backend, &cuda_backend, &hsa_backend,
                                                          &sim_backend};
[[clang::no_destroy]] constinit mpi::Backend mpi_backend(services, kLocalBackends, GANTRY_VERSION);

constinit thread_local bool has_paused_for_fork = false;

void pause_devices() {
  if (!std::exchange(has_paused_for_fork, true)) offload::pause_for_fork();
}

// With every lock held, the child inherits each table whole.
void before_fork() {
  pause_devices();
  offload::lock_for_fork();
  team::lock_for_fork();
  task::submitters::lock_for_fork();
  base::slab::depot_lock().lock();
}

void after_fork(bool in_child) {
  has_paused_for_fork = false;
  base::slab::depot_lock().unlock();
  team::resume_after_fork(in_child);
  if (in_child) backend::OnDemandThreads::forget_all_after_fork();
  offload::resume_after_fork(
      in_child, in_child ? team::Thread::forget_others() : std::vector<base::StackExtent>());
  task::submitters::resume_after_fork(in_child);
  if (in_child) ompt::resume_in_child();
}

// The loader runs this before the constructors of anything that links the library. All else starts
// on first use, and nothing is ever torn down, so destructors may use OpenMP in any order.
[[gnu::constructor]] void on_load() {
  // The library has its own copy of the C++ library, so this is not the program's handler.
  std::set_new_handler(
      [] { base::fail("out of memory: the host cannot hold the runtime's own tables"); });
  if (base::sanitizer::watches_memory()) base::slab::bypass();
  team::start_tools = [] {
    events::start_log();
    events::start_nvtx();
    ompt::start_debugging();
    ompt::start_tool();
    // The newest handler runs first. Running work needs the locks that a tool's own handler takes.
    pthread_atfork(pause_devices, nullptr, nullptr);
  };
  task::submitters::host = &services;
  memory::pinning = {.add = offload::pinned_memory::add, .remove = offload::pinned_memory::remove};
  offload::add_backend("cpu", cpu_backend);
  offload::add_backend("cuda", cuda_backend);
  offload::add_backend("hsa", hsa_backend);
  offload::add_backend("sim", sim_backend);
  offload::add_backend("mpi", mpi_backend);
  pthread_atfork(before_fork, [] { after_fork(false); }, [] { after_fork(true); });
}

}  // namespace
}  // namespace gantry::entry
