// The life of a serving rank.
#pragma once

#include <string_view>

#include "backends/mpi/server/resources.h"

namespace gantry::mpi {

/// Joins the job, runs requests until rank 0 says to leave, and ends the process.
[[noreturn]] void serve(ServerServices& services, std::string_view version);

}  // namespace gantry::mpi
