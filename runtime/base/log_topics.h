// What the log is about: the values of GANTRY_LOG and LIBOMPTARGET_INFO.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace gantry::base {

/// The kinds of line that the runtime prints.
struct LogTopics {
  bool mappings = false;
  bool transfers = false;
  bool launches = false;
  bool fallbacks = false;

  bool any() const { return mappings || transfers || launches || fallbacks; }
  bool operator==(const LogTopics&) const = default;
};

/// Completes "expected ..." in a message about what parse_log_topics() refuses.
inline constexpr std::string_view kLogTopicsExpected =
    "all, none, or a list of mappings, transfers, launches and fallbacks";

/// Parses "all", "none" or a list such as "transfers,launches".
std::optional<LogTopics> parse_log_topics(std::string_view text);

/// A text that parse_log_topics() turns back into `topics`.
std::string show_log_topics(LogTopics topics);

/// Parses LIBOMPTARGET_INFO: 32 bits in decimal or hexadecimal, where -1 is all of them.
std::optional<uint32_t> parse_info_bits(std::string_view text);

/// The topics that tell what those bits of LIBOMPTARGET_INFO tell on LLVM's runtime.
LogTopics topics_of_info_bits(uint32_t bits);

}  // namespace gantry::base
