// The table of environment variables: how each is parsed and displayed.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "base/environment/places.h"
#include "base/settings.h"

namespace gantry::base {

/// One environment variable.
struct Variable {
  /// What a parser works with.
  struct Input {
    std::string_view text;  ///< As the user gave it; never blank.
    const Hardware& hardware;
    std::string remark;  ///< Set for a warning about a value that is valid but not met in full.
  };

  std::string_view name;
  std::string_view expected;  ///< Completes "expected ..." in a warning.

  /// Stores the value. False, with no change, if it is not valid.
  bool (*parse)(Input& input, Settings& settings);

  /// The value in effect, in a form that `parse` takes; empty if the variable has no effect.
  /// Null for another runtime's name for what other variables show.
  std::string (*show)(const Settings& settings);

  bool has_device_forms = false;  ///< Whether devices may have a value of their own.
};

/// Every variable, in the order they must be applied: a later one may override an earlier.
std::span<const Variable> variables();

}  // namespace gantry::base
