// The options that a compiler needs for a request's devices.
#pragma once

#include "compiler/driver/compilers.h"
#include "compiler/driver/request.h"

namespace gantry::driver {

/// Where Gantry and the vendors' libraries are. A path is empty for what this machine lacks.
struct Installation {
  Path prefix;
  Path libdevice;
  bool has_rocm = false;
  Path debian_amd_math;
  Path conda_sysroot;  ///< If the compiler is conda-forge's.
  Path sanitizers;     ///< The folder of their libraries, and how the name of each ends.
  std::string sanitizer_suffix;
};

/// Looks for what `request` and `compiler` would use on this machine.
Installation find_installation(const Path& prefix, const Compiler& compiler,
                               const Request& request);

struct Options {
  Path config;
  /// Gantry's own. They come first, so that the user's override them, and not every step uses each.
  Words own;
  /// The devices in the compiler's terms, and then the rest of the user's line.
  Words given;
  /// A folder to put first on the compiler's PATH.
  Path first_on_path;
  /// The sanitizer that the plugin is to add to Flang's code, if any.
  std::string sanitizer;
};

/// It refuses devices that the compiler cannot build for, or not together.
Options options_for(const Request& request, const Compiler& compiler,
                    const Installation& installed);

/// The whole command that runs the compiler.
Words command_for(const Compiler& compiler, const Options& options);

}  // namespace gantry::driver
