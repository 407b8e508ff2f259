// The devices that a command line implies without naming them.
#pragma once

#include "compiler/driver/compilers.h"
#include "compiler/driver/request.h"

namespace gantry::driver {

/// Gives a link that names no device those that its objects were compiled for. Without them the
/// compiler would drop their device code, and the program would run on the host. Then it puts the
/// GPUs of this machine in the place of any that the request leaves open.
void find_devices(Request& request, const Compiler& compiler, const Path& prefix);

}  // namespace gantry::driver
