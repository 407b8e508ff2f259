// Taking text apart.
#pragma once

#include <algorithm>
#include <string_view>

namespace gantry::base {

/// Removes the start of `text`, up to and with the first `separator`, and returns what came before
/// that. If there is none, it takes everything.
inline std::string_view take_until(std::string_view& text, std::string_view separator) {
  const std::string_view start = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(start.size() + separator.size(), text.size()));
  return start;
}

inline std::string_view take_until(std::string_view& text, char separator) {
  return take_until(text, {&separator, 1});
}

}  // namespace gantry::base
