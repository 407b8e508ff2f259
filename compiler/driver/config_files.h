// The configuration files that --print-config writes, for builds that call the compiler themselves.
#pragma once

#include "compiler/driver/options.h"

namespace gantry::driver {

/// The options as a file for the compiler's --config. Its first line records the request.
std::string print_config(const Request& request, const Options& options);

/// Puts the request of each printed file in the place of its --config. The driver can then change
/// its devices, and does not give the compiler the same options twice.
Words expand_printed_configs(const Words& words);

/// Whether one of the request's other configuration files names a device.
bool config_names_devices(const Request& request);

}  // namespace gantry::driver
