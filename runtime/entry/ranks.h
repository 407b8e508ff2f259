// The library's part in an MPI job. As in device_report.h, only the command calls the exports.
#pragma once

#include <cstdint>

namespace gantry::entry {

/// How many devices the program has, also if this process only serves some of them.
int devices_of_program();

/// Likewise, a CPU device's version of an indirect function. Any other address stays as it is.
uintptr_t function_on_device(int device, uintptr_t function);

}  // namespace gantry::entry

/// Makes this process a serving rank.
extern "C" [[noreturn]] void gantry_serve_devices();

/// On rank 0, after the program: if that never joined the job, this process does. The other ranks
/// are told to leave when it exits.
extern "C" void gantry_dismiss_ranks();
