// Reads the words and numbers of an environment variable, whatever their case and spacing.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace gantry::base {

/// `text` without the white space at either end.
std::string_view trim(std::string_view text);

/// `text` with its ASCII letters in lower case.
std::string lower_case(std::string_view text);

/// One spelling of a value. Where a table has several for a value, the first is the one displayed.
template <typename T>
struct Keyword {
  std::string_view name;  ///< In lower case.
  T value;
};

/// The first spelling of `value` in `keywords`; empty if there is none.
template <typename Keywords, typename T>
std::string name_of(const Keywords& keywords, T value) {
  for (const auto& keyword : keywords) {
    if (keyword.value == value) return std::string(keyword.name);
  }
  return {};
}

/// A position in some text. Each method first skips white space, and consumes nothing more unless
/// it succeeds.
class Scanner {
 public:
  explicit Scanner(std::string_view text) : rest_(text) {}

  /// Whether nothing is left.
  bool at_end();

  /// Consumes `symbol` if it comes next.
  bool take(char symbol);

  /// Consumes `name`, given in lower case, if it is the whole of the next word.
  bool take(std::string_view name);

  /// Consumes a decimal integer from `least` to `most`, with an optional sign.
  template <typename T>
  std::optional<T> integer(T least, T most) {
    const std::optional<int64_t> value = wide_integer(least, most);
    if (!value) return std::nullopt;
    return static_cast<T>(*value);
  }

  /// Consumes one of `keywords`, a range of Keyword, and gives its value.
  template <typename Keywords>
  auto keyword(const Keywords& keywords) -> std::optional<decltype(keywords[0].value)> {
    for (const auto& keyword : keywords) {
      if (take(keyword.name)) return keyword.value;
    }
    return std::nullopt;
  }

 private:
  std::optional<int64_t> wide_integer(int64_t least, int64_t most);

  std::string_view rest_;
};

/// The texts that `describe` gives for `items`, with commas between them.
template <typename Items, typename Describe>
std::string join(const Items& items, Describe describe) {
  std::string text;
  for (const auto& item : items) {
    if (!text.empty()) text += ',';
    text += describe(item);
  }
  return text;
}

}  // namespace gantry::base
