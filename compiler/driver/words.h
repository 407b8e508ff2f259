// What all parts of the driver share: command lines, and the way to refuse one.
#pragma once

#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "base/text.h"

namespace gantry::driver {

/// The arguments of a command, or some of them.
using Words = std::vector<std::string>;

inline void append(Words& words, const Words& more) {
  words.insert(words.end(), more.begin(), more.end());
}

/// Whether `word` is one of the `patterns`, which spaces separate. A pattern that ends with a star
/// stands for every word that begins as it does.
inline bool matches(std::string_view word, std::string_view patterns) {
  while (!patterns.empty()) {
    const std::string_view pattern = base::take_until(patterns, ' ');
    if (pattern.ends_with('*') ? word.starts_with(pattern.substr(0, pattern.size() - 1))
                               : word == pattern)
      return true;
  }
  return false;
}

/// The pieces of `text` between any of the `separators`, without the empty ones.
inline Words split(std::string_view text, std::string_view separators) {
  Words pieces;
  for (size_t start = 0; (start = text.find_first_not_of(separators, start)) != text.npos;) {
    pieces.emplace_back(text.substr(start, text.find_first_of(separators, start) - start));
    start += pieces.back().size();
  }
  return pieces;
}

inline std::string join(const Words& words, std::string_view separator) {
  std::string text;
  for (const std::string& word : words) {
    if (&word != words.data()) text += separator;
    text += word;
  }
  return text;
}

/// Thrown for a command that cannot be carried out. The driver prints it and ends with its status.
struct Refusal : std::runtime_error {
  static constexpr int kNotFound = 127;  ///< The shell's status for a program that is missing.

  explicit Refusal(const std::string& reason, int status = 1)
      : std::runtime_error(reason), status(status) {}
  int status;
};

}  // namespace gantry::driver
