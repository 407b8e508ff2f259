#include "base/log_topics.h"

#include <array>
#include <charconv>

#include "base/scanner.h"

namespace gantry::base {
namespace {

constexpr LogTopics kAll = {
    .mappings = true, .transfers = true, .launches = true, .fallbacks = true};

constexpr auto kTopics =
    std::to_array<Keyword<bool LogTopics::*>>({{"mappings", &LogTopics::mappings},
                                               {"transfers", &LogTopics::transfers},
                                               {"launches", &LogTopics::launches},
                                               {"fallbacks", &LogTopics::fallbacks}});

enum InfoBit : uint32_t {
  kKernelArguments = 0x01,
  kMappingExists = 0x02,
  kTableAfterKernel = 0x04,
  kMappingChanged = 0x08,
  kKernelLaunch = 0x10,
  kTransfer = 0x20,
  kNoMapping = 0x40
};

}  // namespace

std::optional<LogTopics> parse_log_topics(std::string_view text) {
  const std::string word = lower_case(trim(text));
  if (word == "all") return kAll;
  LogTopics topics;
  if (word == "none") return topics;
  Scanner scanner(text);
  do {
    const auto topic = scanner.keyword(kTopics);
    if (!topic) return std::nullopt;
    topics.*(*topic) = true;
  } while (scanner.take(','));
  if (!scanner.at_end()) return std::nullopt;
  return topics;
}

std::string show_log_topics(LogTopics topics) {
  std::string text;
  for (const auto& [name, topic] : kTopics) {
    if (topics.*topic) text.append(text.empty() ? "" : ",").append(name);
  }
  return text.empty() ? "none" : text;
}

std::optional<uint32_t> parse_info_bits(std::string_view text) {
  const std::string word = lower_case(trim(text));
  if (word.starts_with("0x")) {
    uint32_t bits = 0;
    const char* const last = word.data() + word.size();
    const auto [end, error] = std::from_chars(word.data() + 2, last, bits, /*base=*/16);
    return error == std::errc() && end == last ? std::optional(bits) : std::nullopt;
  }
  Scanner scanner(word);
  const std::optional<int64_t> bits = scanner.integer<int64_t>(INT32_MIN, UINT32_MAX);
  if (!bits || !scanner.at_end()) return std::nullopt;
  return static_cast<uint32_t>(*bits);
}

LogTopics topics_of_info_bits(uint32_t bits) {
  constexpr uint32_t kAboutMappings =
      kKernelArguments | kMappingExists | kTableAfterKernel | kMappingChanged | kNoMapping;
  // No bit stands for fallbacks, but they explain why the other lines are missing.
  return {.mappings = (bits & kAboutMappings) != 0,
          .transfers = (bits & kTransfer) != 0,
          .launches = (bits & (kKernelArguments | kKernelLaunch)) != 0,
          .fallbacks = bits != 0};
}

}  // namespace gantry::base
