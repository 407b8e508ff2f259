// What mpirun, mpiexec and srun tell a process before it starts MPI.
#pragma once

#include <optional>

namespace gantry::base {

/// Nothing if no launcher started it.
std::optional<int> launcher_rank();

}  // namespace gantry::base
