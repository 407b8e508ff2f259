// Turns environment variables into Settings and back into text, with no side effects.
#pragma once

#include <string>
#include <vector>

#include "base/environment/places.h"
#include "base/settings.h"

namespace gantry::base {

/// What reading the environment gave.
struct Reading {
  Settings settings;
  std::vector<std::string> warnings;  ///< At most one for each variable.
};

/// Reads `environment`, a null-terminated array of "NAME=value" like `environ`.
Reading read_environment(const char* const* environment, const Hardware& hardware);

/// The text that display_environment() prints. `verbose` adds Gantry's own variables.
std::string describe_settings(const Settings& settings, bool verbose);

}  // namespace gantry::base
