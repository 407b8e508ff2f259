#include "abi/kernel_name.h"

#include <charconv>

namespace gantry::abi {
namespace {

/// Takes `lead` and a decimal number off the end of `name`, if they are there.
std::optional<uint64_t> take_last_number(std::string_view& name, std::string_view lead) {
  const size_t place = name.rfind(lead);
  if (place == std::string_view::npos) return std::nullopt;
  const char* end = name.data() + name.size();
  uint64_t number = 0;
  const auto read = std::from_chars(name.data() + place + lead.size(), end, number);
  if (read.ec != std::errc() || read.ptr != end) return std::nullopt;
  name = name.substr(0, place);
  return number;
}

bool skip_id(std::string_view& name) {
  const size_t end = name.find('_');
  if (end == 0 || end == std::string_view::npos) return false;
  name.remove_prefix(end + 1);
  return true;
}

}  // namespace

std::optional<KernelName> parse_kernel_name(std::string_view name) {
  constexpr std::string_view kPrefix = "__omp_offloading_";
  if (!name.starts_with(kPrefix)) return std::nullopt;
  name.remove_prefix(kPrefix.size());
  if (!skip_id(name)) return std::nullopt;  // The device's.
  if (!skip_id(name)) return std::nullopt;  // The file's.
  take_last_number(name, "_");
  const std::optional<uint64_t> line = take_last_number(name, "_l");
  if (!line) return std::nullopt;
  return KernelName{.function = name, .line = *line};
}

std::string name_in_ptx(std::string_view name) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::string spelt;
  for (const unsigned char byte : name) {
    const bool is_letter = (byte | 0x20) >= 'a' && (byte | 0x20) <= 'z';
    if (is_letter || (byte >= '0' && byte <= '9') || byte == '_' || byte == '$') {
      spelt += static_cast<char>(byte);
    } else {
      spelt += {'$', kDigits[byte / 16], kDigits[byte % 16]};
    }
  }
  return spelt;
}

}  // namespace gantry::abi
