// A kernel's start and end, and the calls that the optimiser adds to it.
#include "abi/ident.h"
#include "barrier.h"
#include "events.h"
#include "globalised.h"
#include "workers.h"

namespace gantry::device {

GANTRY_PER_BLOCK Shared<uint32_t> state::places[kMostThreads];

namespace team {

GANTRY_PER_BLOCK Shared<Mode> mode;
GANTRY_PER_BLOCK Shared<bool> may_nest;
GANTRY_PER_BLOCK Shared<bool> needs_thread_state;
GANTRY_PER_BLOCK Shared<uint32_t> region_size;
GANTRY_PER_BLOCK Shared<uint32_t> slot_bytes;
GANTRY_PER_BLOCK Shared<char*> scratch;
GANTRY_PER_BLOCK Shared<uint32_t> last_thread;
GANTRY_PER_BLOCK Shared<uint32_t> name;

}  // namespace team

namespace {

/// What __kmpc_target_init returns, if not a worker's number.
constexpr int32_t kRunTheKernel = -1;
constexpr int32_t kReturnAtOnce = INT32_MAX;

Mode mode_of(const abi::KernelEnvironment& kernel) {
  return kernel.mode == abi::KernelMode::kGeneric ? Mode::kGeneric : Mode::kSpmd;
}

/// The first lane of the last warp.
uint32_t main_thread() { return (gpu::block_size() - 1) & -gpu::warp_size(); }

[[gnu::always_inline]] inline void start_team(const abi::KernelEnvironment& kernel, char* scratch) {
  team::mode = mode_of(kernel);
  team::may_nest = kernel.may_nest != 0;
  team::needs_thread_state = false;
  team::region_size = gpu::block_size();
  team::slot_bytes = kernel.reduction_bytes;
  team::scratch = scratch;
  team::last_thread = team::kAnyThread;
  team::name = 0;
  reset_counted_barrier();
  globalised::reset();
}

}  // namespace

GANTRY_API int32_t __kmpc_target_init(const abi::KernelEnvironment* kernel, char* hidden_argument) {
  const uint32_t thread = gpu::thread_id();
  state::set_place({});
  events::reset();
  if (mode_of(*kernel) != Mode::kGeneric) {
    if (thread == 0) start_team(*kernel, hidden_argument);
    gpu::sync_block_aligned();
    return kRunTheKernel;
  }
  if (thread == main_thread()) {
    start_team(*kernel, hidden_argument);
    return kRunTheKernel;
  }
  if (main_thread() == 0 || thread >= team::most_workers(Mode::kGeneric)) return kReturnAtOnce;
  if (kernel->uses_runtime_state_machine == 0) return thread;  // The optimiser has written a loop.
  workers::serve();
  return kReturnAtOnce;
}

GANTRY_API void __kmpc_target_deinit() {
  __gantry_finish_tasks();
  if (team::mode == Mode::kGeneric) workers::dismiss();
}

GANTRY_API int32_t __kmpc_global_thread_num(const abi::Location* /*where*/) {
  return gpu::thread_id();
}

GANTRY_KEPT_API int32_t __kmpc_get_hardware_thread_id_in_block() { return gpu::thread_id(); }
GANTRY_KEPT_API int32_t __kmpc_get_hardware_num_threads_in_block() { return gpu::block_size(); }
GANTRY_KEPT_API int32_t __kmpc_get_warp_size() { return gpu::warp_size(); }
GANTRY_API int32_t __kmpc_get_hardware_num_blocks() { return gpu::block_count(); }

GANTRY_KEPT_API [[gnu::noinline, omp::assume("ompx_aligned_barrier")]] void
__kmpc_barrier_simple_spmd(const abi::Location* /*where*/, int32_t /*thread*/) {
  gpu::sync_block_aligned();
}

GANTRY_KEPT_API void __kmpc_barrier_simple_generic(const abi::Location* /*where*/,
                                                   int32_t /*thread*/) {
  gpu::sync_block();
}

GANTRY_API int8_t __kmpc_is_spmd_exec_mode() { return team::mode != Mode::kGeneric ? 1 : 0; }

GANTRY_API int8_t __kmpc_is_generic_main_thread_id(int32_t thread) {
  return team::mode == Mode::kGeneric && static_cast<uint32_t>(thread) == main_thread() ? 1 : 0;
}

}  // namespace gantry::device
