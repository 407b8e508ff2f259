// Starting MPI.
#pragma once

#include "backends/mpi/protocol.h"

namespace gantry::mpi {

/// Names a pipe with one byte in it. Of all the processes that rank 0 may start, only the one that
/// reads that byte joins the job, because MPI can be started once for each rank.
inline constexpr const char* kTokenVariable = "GANTRY_MPI_TOKEN";

/// Null if this process now holds the token, or else why it does not.
const char* take_token();

/// Loads the plugin and joins the job, or ends the process with the reason. See gantry_mpi_start.
Transport& start_transport(void (*at_exit)());

}  // namespace gantry::mpi
