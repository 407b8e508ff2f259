// What a command line asks for.
#pragma once

#include <vector>

#include "compiler/driver/devices.h"
#include "compiler/driver/words.h"

namespace gantry::driver {

/// An option with the value that follows it, if it takes one, or the name of an input.
using Argument = Words;

/// Divides a command line so that no option's value is taken for an option or an input.
std::vector<Argument> group_arguments(const Words& words);

struct Request {
  /// What goes on to the compiler: everything but the options that name devices.
  std::vector<Argument> arguments;
  Devices devices;
  bool uses_openmp = false;
  /// The options name devices in a way that only the compiler follows, so none is to be added.
  bool has_other_devices = false;
  bool prints_config = false;

  /// Whether an option matches one of the patterns.
  bool has(std::string_view patterns) const;
  /// What follows `prefix` in the last option that starts with it.
  std::optional<std::string> value_of(std::string_view prefix) const;
  bool precompiles_header() const;
  /// Whether the result is a program or a shared library.
  bool links() const;
};

/// Reads a command line whose response files are expanded. `replacement` is the value of
/// GANTRY_OFFLOAD_ARCH. Unless it is empty, its devices take the place of those on the line, and
/// the options that were meant for those are dropped.
Request parse_request(const Words& words, std::string_view replacement);

}  // namespace gantry::driver
