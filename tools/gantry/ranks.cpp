#include "ranks.h"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <system_error>

#include "backends/mpi/start.h"
#include "base/launcher.h"
#include "base/settings.h"
#include "entry/ranks.h"
#include "tools/common/exit_status.h"

namespace gantry::command {
namespace {

/// It starts afresh as a program does, so that device code finds the libraries that it names.
int become_server() {
  // Tools and the log see remote work on rank 0.
  for (const char* name : {"GANTRY_LOG", "LIBOMPTARGET_INFO", "LIBOMPTARGET_PROFILE",
                           "OMP_DISPLAY_ENV", "OMP_TOOL_VERBOSE_INIT"}) {
    unsetenv(name);
  }
  setenv("OMP_TOOL", "disabled", /*replace=*/1);
  std::string self = installed("bin/gantry");
  std::string subcommand = kServeSubcommand;
  const std::array<char*, 3> command{self.data(), subcommand.data(), nullptr};
  return become_program(command.data());
}

void issue_token() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0 || write(ends[1], "!", 1) != 1) {
    throw std::system_error(errno, std::generic_category(), "cannot make a pipe");
  }
  const auto path = std::filesystem::canonical("/proc/self") / "fd" / std::to_string(ends[0]);
  setenv(mpi::kTokenVariable, path.c_str(), /*replace=*/1);
}

}  // namespace

bool wants_other_ranks() {
  const char* list = std::getenv("GANTRY_DEVICES");
  const auto requests = base::parse_device_list(list != nullptr ? list : "");
  return requests && base::names_mpi(*requests);
}

int on_first_rank(const std::function<int()>& action) {
  const std::optional<int> rank = base::launcher_rank();
  // With a token, this command is itself part of what rank 0 runs.
  if (!wants_other_ranks() || !rank || std::getenv(mpi::kTokenVariable) != nullptr) return action();
  if (*rank != mpi::kProgramRank) return become_server();
  issue_token();
  const int status = action();
  gantry_dismiss_ranks();
  return status;
}

int start_on_first_rank(const std::function<int()>& action) {
  if (!wants_other_ranks()) return action();
  if (!base::launcher_rank()) {
    return give_up(Failure::kUsage,
                   "the devices 'mpi' are those of other ranks, but no MPI launcher started this "
                   "command. Put 'mpirun -np N' or 'srun' before it.");
  }
  return on_first_rank([&] {
    preload("lib/gantry/libgantry-mpi-guard.so");
    return action();
  });
}

int run_program(Command command) {
  return wants_other_ranks() ? pass_on(run_child(command)) : become_program(command);
}

}  // namespace gantry::command
