// The engine's entry point, and the limits that it holds a launch to.
#include <cerrno>
#include <cfenv>
#include <string>

#include "base/diagnostics.h"
#include "simulator/engine/grid.h"
#include "simulator/engine/helpers.h"
#include "simulator/engine/interface.h"
#include "simulator/engine/report.h"
#include "simulator/engine/worker.h"

namespace gantry::sim {
namespace {

/// Completes "it ..."; nothing if a real GPU would take the launch.
std::string excess_of(const Launch& launch) {
  const Limits limits = limits_of(launch.image->vendor);
  const Kernel& kernel = *launch.kernel;
  const bool counts_threads = launch.image->vendor == Vendor::kAmd;
  uint64_t teams = 1;
  for (int axis = 0; axis < 3; ++axis) {
    if (launch.block[axis] == 0 || launch.block[axis] > limits.block[axis]) {
      return base::format("has teams of %u threads in %c, and the GPU allows 1 to %u",
                          launch.block[axis], "xyz"[axis], limits.block[axis]);
    }
    const uint32_t most = limits.grid[axis] / (counts_threads ? launch.block[axis] : 1);
    if (launch.grid[axis] == 0 || launch.grid[axis] > most) {
      return base::format("has %u teams in %c, and the GPU allows 1 to %u", launch.grid[axis],
                          "xyz"[axis], most);
    }
    if (__builtin_mul_overflow(teams, launch.grid[axis], &teams) || teams > INT64_MAX)
      return "has more teams than can be counted";
  }
  const uint32_t threads = launch.block[0] * launch.block[1] * launch.block[2];
  if (threads > limits.threads)
    return base::format("has teams of %u threads, and the GPU allows %u", threads, limits.threads);
  if (threads > kernel.max_threads) {
    return base::format("has teams of %u threads, and was compiled for at most %u", threads,
                        kernel.max_threads);
  }
  if (uint64_t{kernel.shared_bytes} + launch.dynamic_shared_bytes > limits.shared_bytes) {
    return base::format(
        "needs %u bytes of static and %u of dynamic shared memory, and the GPU has %u for a team",
        kernel.shared_bytes, launch.dynamic_shared_bytes, limits.shared_bytes);
  }
  if (launch.stack_setting > limits.stack_bytes) {
    return base::format("asks for %u bytes of stack for each thread, and the GPU allows %u",
                        launch.stack_setting, limits.stack_bytes);
  }
  if (launch.arguments.size() < kernel.argument_bytes) {
    return base::format("takes %u bytes of arguments, and was given %zu", kernel.argument_bytes,
                        launch.arguments.size());
  }
  return "";
}

/// A GPU knows nothing of the host thread's rounding mode and traps, and leaves its flags and
/// errno alone.
void work_in_default_environment(Grid& grid, Outcome& outcome) {
  const int programs_errno = errno;
  std::fenv_t programs{};
  std::fegetenv(&programs);
  std::fesetenv(FE_DFL_ENV);
  work_on(grid, outcome);
  std::fesetenv(&programs);
  errno = programs_errno;
}

}  // namespace

void gantry_sim_run(const Launch& launch, Outcome& outcome) {
  set_failure(outcome, Failure::kNone, "");
  if (const std::string excess = excess_of(launch); !excess.empty()) {
    return set_failure(
        outcome, Failure::kBadLaunch,
        base::format("kernel %s cannot start: it %s", launch.kernel->name, excess.c_str()));
  }
  Grid grid(launch);
  run_with_helpers(grid.host_threads() - 1, launch.prepare_host_thread,
                   [&] { work_in_default_environment(grid, outcome); });
}

}  // namespace gantry::sim
