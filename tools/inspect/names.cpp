#include "names.h"

#include <llvm/Demangle/Demangle.h>

#include <algorithm>
#include <charconv>

#include "abi/device_runtime.h"
#include "abi/fortran_name.h"
#include "abi/kernel_name.h"
#include "base/text.h"
#include "readers.h"

namespace gantry::inspect {
namespace {

constexpr auto kNowhere = std::string_view::npos;

std::string_view take_last(std::string_view& text, char separator) {
  const std::string_view field = text.substr(text.rfind(separator) + 1);
  text.remove_suffix(std::min(field.size() + 1, text.size()));
  return field;
}

/// PTX has no dots in names.
std::string with_dots(std::string_view name) {
  constexpr std::string_view kDot = "_$_";
  std::string text;
  for (size_t at = 0; (at = name.find(kDot)) != kNowhere; name.remove_prefix(at + kDot.size())) {
    text.append(name.substr(0, at)).append(".");
  }
  return text.append(name);
}

std::string demangled(const std::string& name) {
  // The demangler recurses, and its output can grow exponentially.
  constexpr size_t kLongest = 2048;
  if (name.starts_with("_Q")) return abi::fortran_name(name);
  return name.starts_with("_Z") && name.size() <= kLongest ? llvm::demangle(name) : name;
}

}  // namespace

std::optional<uint64_t> parse_number(std::string_view text) {
  uint64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return number;
}

bool is_bitcode(std::string_view bytes) {
  return bytes.starts_with("BC\xc0\xde") || bytes.starts_with("\xde\xc0\x17\x0b");
}

void set_value(Symbol& symbol, std::string_view bytes) {
  const auto is_text = [](unsigned char c) { return c >= ' ' || c == '\n' || c == '\t'; };
  symbol.is_text = (symbol.is_local || symbol.name.ends_with(abi::device::kFormSuffix)) &&
                   bytes.size() > 1 && bytes.back() == '\0' &&
                   std::ranges::all_of(bytes.substr(0, bytes.size() - 1), is_text);
  symbol.value = bytes.substr(0, symbol.is_text ? bytes.size() - 1 : kValueBytes);
}

std::optional<Region> parse_kernel_name(std::string_view name) {
  const std::optional<abi::KernelName> parts = abi::parse_kernel_name(name);
  if (!parts) return std::nullopt;
  return Region{.function = demangled(std::string(parts->function)), .line = parts->line};
}

// A file's name may have semicolons, so the fields are taken from the end.
std::optional<Location> parse_location(std::string_view text) {
  if (!text.starts_with(';') || !text.ends_with(";;")) return std::nullopt;
  text.remove_suffix(2);
  const auto column = parse_number(take_last(text, ';'));
  const auto line = parse_number(take_last(text, ';'));
  const std::string_view function = take_last(text, ';');
  if (!column || !line || text.empty()) return std::nullopt;
  return Location{.file = text.substr(1), .function = function, .line = *line};
}

std::vector<std::string> find_locations(std::string_view constants) {
  std::vector<std::string> locations;
  while (!constants.empty()) {
    std::string_view text = base::take_until(constants, '\0');
    // What comes before a text need not end with a zero.
    text.remove_prefix(std::min(text.find(';'), text.size()));
    if (parse_location(text)) locations.emplace_back(text);
  }
  return locations;
}

std::string find_compiler(std::string_view text) {
  constexpr std::string_view kLead = "lang version ";
  const size_t at = text.find(kLead, 1);
  if (at == kNowhere) return {};
  const size_t end =
      std::min(text.find_first_not_of("0123456789.", at + kLead.size()), text.size());
  return std::string(text.substr(at - 1, end - at + 1));
}

std::optional<uint64_t> release_of(std::string_view compiler) {
  std::string_view version = take_last(compiler, ' ');
  return parse_number(base::take_until(version, '.'));
}

std::string source_name(std::string_view name) {
  std::string text = with_dots(name);
  text.erase(std::min(text.find(".internalized"), text.size()));
  return demangled(text);
}

bool allocates_globalised(std::string_view name) {
  return name.starts_with("__kmpc_alloc_shared") || name == "__kmpc_data_sharing_push_stack" ||
         name == "__kmpc_data_sharing_coalesced_push_stack" ||
         name == "__kmpc_get_team_static_memory";
}

std::optional<std::string> holds_globalised(std::string_view name) {
  constexpr std::string_view kSuffix = "_shared";
  const std::string text = with_dots(name);
  // A number may follow, to make the name unique.
  const std::string_view stem(text.data(), text.find_last_not_of(".0123456789") + 1);
  if (!stem.ends_with(kSuffix) || stem.starts_with("_Z")) return std::nullopt;
  return text.substr(0, std::min(stem.size() - kSuffix.size(), text.find('.')));
}

}  // namespace gantry::inspect
