// Keeping a compiler cache from mistaking one build for another.
#pragma once

#include "compiler/driver/options.h"

namespace gantry::driver {

/// ccache knows a build by the driver's file, its arguments and the preprocessed source, so it sees
/// neither the variables that choose the compiler and the device, nor a new compiler. If ccache is
/// asking for that source, this makes the answer depend on them all.
void identify_to_ccache(const Request& request, const Compiler& compiler, const Path& prefix,
                        Options& options);

}  // namespace gantry::driver
