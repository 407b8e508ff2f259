// What mpirun, mpiexec and srun tell a process before it starts MPI.
#pragma once

#include <optional>
#include <string>

namespace gantry::base {

/// Nothing if no launcher started it.
std::optional<int> launcher_rank();
/// How many ranks there are, if the launcher says.
std::optional<int> launcher_size();
/// The same on all ranks of one launch, and most likely not on those of another.
std::string launcher_job();

}  // namespace gantry::base
