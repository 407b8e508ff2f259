// What each rank does when an MPI launcher starts the command with `--devices mpi`.
#pragma once

#include <functional>

#include "tools/common/program.h"

namespace gantry::command {

/// The subcommand that a serving rank turns into.
inline constexpr const char* kServeSubcommand = "serve";

/// Whether GANTRY_DEVICES names `mpi`.
bool wants_other_ranks();

/// Returns what `action` does. If other ranks are wanted, only rank 0 runs it, and the rest serve.
int on_first_rank(const std::function<int()>& action);

/// The same for an action that starts a program, which is refused if there is no launcher.
int start_on_first_rank(const std::function<int()>& action);

/// `gantry run`.
int run_program(Command command);

}  // namespace gantry::command
