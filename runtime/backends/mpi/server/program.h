// What a serving rank knows of the program on rank 0. A kernel on the CPU device asks the runtime
// of its own process about these, and not its module. Any thread may call them.
#pragma once

#include <cstdint>

#include "backends/device.h"

namespace gantry::mpi {

void note_served_program(int device_number, const backend::Surroundings& surroundings);

/// How many devices the program has. It is zero unless this process serves one.
int served_program_devices();

/// A device's version of an indirect function of rank 0. Any other address stays as it is.
uintptr_t served_function(int device_number, uintptr_t function);

}  // namespace gantry::mpi
