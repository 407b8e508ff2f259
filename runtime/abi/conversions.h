// The conversions in a format of printf. A GPU reads them to pack its arguments and the host to
// unpack them, so this is freestanding.
#pragma once

#include <stdint.h>

namespace gantry::abi {

/// One conversion, such as "%-*.3lu".
struct Conversion {
  enum class Argument : uint8_t { kNone, kInt, kLong, kDouble, kPointer, kString };

  const char* begin = nullptr;  ///< Its '%', or the format's terminator if there is none.
  const char* size = nullptr;   ///< Where its size letters start, if it has any.
  const char* end = nullptr;
  Argument argument = Argument::kNone;
  bool takes_width = false;      ///< As an int, ahead of the argument.
  bool takes_precision = false;  ///< Likewise, after the width.
  int32_t precision = -1;        ///< If the format states it.
};

namespace detail {

constexpr bool is_among(char c, const char* set) {
  while (*set != 0 && *set != c) ++set;
  return *set != 0;
}

constexpr int32_t read_number(const char*& text) {
  int32_t number = 0;
  for (; *text >= '0' && *text <= '9'; ++text) {
    if (number < INT32_MAX / 10) number = number * 10 + (*text - '0');
  }
  return number;
}

constexpr Conversion::Argument argument_of(char letter, bool is_long) {
  using Argument = Conversion::Argument;
  if (is_among(letter, "diouxXb")) return is_long ? Argument::kLong : Argument::kInt;
  if (is_among(letter, "fFeEgGaA")) return Argument::kDouble;
  if (letter == 'c') return Argument::kInt;
  if (letter == 's' && !is_long) return Argument::kString;
  return is_among(letter, "pns") ? Argument::kPointer : Argument::kNone;
}

}  // namespace detail

/// The first conversion in `text`.
constexpr Conversion next_conversion(const char* text) {
  while (*text != 0 && *text != '%') ++text;
  Conversion conversion{.begin = text, .size = text, .end = text};
  if (*text == 0) return conversion;
  ++text;
  while (detail::is_among(*text, "-+ #0'")) ++text;
  conversion.takes_width = *text == '*';
  if (conversion.takes_width) ++text;
  detail::read_number(text);
  if (*text == '.') {
    conversion.takes_precision = *++text == '*';
    if (conversion.takes_precision) ++text;
    conversion.precision = detail::read_number(text);
  }
  conversion.size = text;
  bool is_long = false;
  for (; detail::is_among(*text, "hljztLq"); ++text) is_long = *text != 'h';
  conversion.argument = detail::argument_of(*text, is_long);
  conversion.end = *text == 0 ? text : text + 1;
  return conversion;
}

}  // namespace gantry::abi
