// The driver in the place of two of the compiler's tools. A configuration file can name a folder of
// tools with -B, so these steps also reach builds that call the compiler themselves.
#pragma once

#include "compiler/driver/words.h"

namespace gantry::driver {

/// An object's device code has this key in its table of strings if it is for the simulator.
inline constexpr const char* kSimulatorKey = "gantry-simulator";

/// The arguments for `llvm-offload-binary` that also mark each image as the simulator's.
Words mark_images(Words arguments);

/// The arguments for `clang-linker-wrapper` with which it reads each archive once, and with which
/// the linker keeps the table of kernels.
Words repair_link(const Words& arguments);

}  // namespace gantry::driver
