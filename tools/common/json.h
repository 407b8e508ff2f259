// JSON as the command writes it.
#pragma once

#include <nlohmann/json.hpp>
#include <string>

namespace gantry::command {

/// Keeps keys in the order in which they were added.
using Json = nlohmann::ordered_json;

/// `value` indented and in ASCII, with a final newline. Bytes that are not UTF-8 become U+FFFD.
inline std::string json_text(const Json& value) {
  return value.dump(/*indent=*/2, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace) +
         '\n';
}

}  // namespace gantry::command
