// Character classes are spelt out, because those of <cctype> follow the program's locale.
#include "base/scanner.h"

#include <algorithm>
#include <charconv>

namespace gantry::base {
namespace {

constexpr std::string_view kWhiteSpace = " \t\r\n\v\f";

char lower_case(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }

bool is_digit(char c) { return c >= '0' && c <= '9'; }

bool is_in_word(char c) {
  return is_digit(c) || c == '_' || (lower_case(c) >= 'a' && lower_case(c) <= 'z');
}

}  // namespace

std::string_view trim(std::string_view text) {
  const size_t first = text.find_first_not_of(kWhiteSpace);
  if (first == std::string_view::npos) return text.substr(text.size());
  return text.substr(first, text.find_last_not_of(kWhiteSpace) + 1 - first);
}

std::string lower_case(std::string_view text) {
  std::string result(text);
  for (char& c : result) c = lower_case(c);
  return result;
}

bool Scanner::at_end() {
  rest_ = trim(rest_);
  return rest_.empty();
}

bool Scanner::take(char symbol) {
  if (at_end() || rest_.front() != symbol) return false;
  rest_.remove_prefix(1);
  return true;
}

bool Scanner::take(std::string_view name) {
  if (at_end()) return false;
  const std::string_view word(rest_.begin(), std::ranges::find_if_not(rest_, is_in_word));
  if (lower_case(word) != name) return false;
  rest_.remove_prefix(word.size());
  return true;
}

std::optional<int64_t> Scanner::wide_integer(int64_t least, int64_t most) {
  if (at_end()) return std::nullopt;
  const bool has_plus = rest_.size() > 1 && rest_[0] == '+' && is_digit(rest_[1]);
  const char* const start = rest_.data();
  int64_t value = 0;
  const auto [end, error] =
      std::from_chars(start + (has_plus ? 1 : 0), start + rest_.size(), value);
  if (error != std::errc() || value < least || value > most) return std::nullopt;
  rest_.remove_prefix(static_cast<size_t>(end - start));
  return value;
}

}  // namespace gantry::base
