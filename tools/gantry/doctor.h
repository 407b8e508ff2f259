// `gantry doctor`: builds and runs a small program with each compiler for each device.
#pragma once

namespace gantry::command {

/// Fails if something that is installed does not work.
int run_doctor();

}  // namespace gantry::command
