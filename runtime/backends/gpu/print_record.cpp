#include "backends/gpu/print_record.h"

#include <algorithm>
#include <bit>
#include <cstdio>
#include <cstring>

#include "abi/conversions.h"

namespace gantry::gpu {
namespace {

using Argument = abi::Conversion::Argument;

/// Past the end it gives zeros and empty strings.
class Reader {
 public:
  explicit Reader(std::span<const uint64_t> words) : words_(words) {}

  uint64_t word() {
    const uint64_t value = words_.empty() ? 0 : words_.front();
    skip(1);
    return value;
  }

  uint32_t half_word() { return static_cast<uint32_t>(word()); }

  std::string text(int32_t /*precision*/ = -1) {
    if (words_.empty()) return {};
    const auto* start = reinterpret_cast<const char*>(words_.data());
    std::string value(start, strnlen(start, words_.size_bytes()));
    skip(value.size() / sizeof(uint64_t) + 1);
    return value;
  }

 private:
  void skip(size_t count) { words_ = words_.subspan(std::min(count, words_.size())); }

  std::span<const uint64_t> words_;
};

/// Reads a call's own arguments, each at a multiple of its size.
class StructReader {
 public:
  explicit StructReader(const void* members) : next_(static_cast<const char*>(members)) {}

  uint64_t word() { return take<uint64_t>(); }
  uint32_t half_word() { return take<uint32_t>(); }

  /// With a precision, the text need not end.
  std::string text(int32_t precision) {
    const auto* start = take<const char*>();
    if (start == nullptr) return "(null)";
    return {start, precision < 0 ? std::strlen(start) : strnlen(start, precision)};
  }

 private:
  template <class T>
  T take() {
    next_ = __builtin_align_up(next_, sizeof(T)) + sizeof(T);
    return reinterpret_cast<const T*>(next_)[-1];
  }

  const char* next_;
};

/// `pattern` is one conversion, which has been found to take exactly a `Value`.
template <class Value>
void append(std::string& text, const std::string& pattern, Value value) {
  char* piece = nullptr;
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wformat-nonliteral"
  const int length = asprintf(&piece, pattern.c_str(), value);
#pragma clang diagnostic pop
  if (length < 0) return;
  text.append(piece, length);
  std::free(piece);
}

/// The flags, width and precision, with the arguments of its stars written in.
std::string head_of(abi::Conversion& conversion, auto& reader) {
  std::string head(conversion.begin, conversion.size);
  if (conversion.takes_width) {
    head.replace(head.find('*'), 1, std::to_string(static_cast<int32_t>(reader.half_word())));
  }
  if (conversion.takes_precision) {
    conversion.precision = static_cast<int32_t>(reader.half_word());
    head.resize(head.find('.'));
    if (conversion.precision >= 0) head += "." + std::to_string(conversion.precision);
  }
  return head;
}

void convert(std::string& text, abi::Conversion conversion, auto& reader) {
  const std::string head = head_of(conversion, reader);
  const char letter = conversion.end[-1];
  switch (conversion.argument) {
    case Argument::kNone:
      text += letter == '%' ? "%" : std::string(conversion.begin, conversion.end);
      return;
    case Argument::kInt: {
      const size_t halvings = std::min<size_t>(std::count(conversion.size, conversion.end, 'h'), 2);
      return append(text, head + std::string(halvings, 'h') + letter,
                    static_cast<int>(reader.half_word()));
    }
    case Argument::kLong:
      return append(text, head + 'l' + letter, reader.word());
    case Argument::kDouble:
      return append(text, head + letter, std::bit_cast<double>(reader.word()));
    case Argument::kString:
      return append(text, head + letter, reader.text(conversion.precision).c_str());
    case Argument::kPointer: {
      // The host cannot follow the pointer of a %n or a %ls.
      auto* address = reinterpret_cast<void*>(reader.word());
      if (letter != 'n') append(text, head + 'p', address);
      return;
    }
  }
}

std::string format_all(const char* format, auto& reader) {
  std::string text;
  for (const char* rest = format;;) {
    const abi::Conversion conversion = abi::next_conversion(rest);
    text.append(rest, conversion.begin);
    if (*conversion.begin == 0) return text;
    convert(text, conversion, reader);
    rest = conversion.end;
  }
}

}  // namespace

std::string format_record(std::span<const uint64_t> words) {
  Reader reader(words);
  return format_all(reader.text().c_str(), reader);
}

std::string format_call(const char* format, const void* arguments) {
  StructReader reader(arguments);
  return format_all(format, reader);
}

}  // namespace gantry::gpu
