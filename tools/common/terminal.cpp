#include "tools/common/terminal.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdlib>
#include <utility>

#include "base/diagnostics.h"

namespace gantry::command {
namespace {

bool is_continuation(char byte) { return (byte & 0xC0) == 0x80; }

bool is_harmless(char32_t code) {
  const auto within = [&](char32_t first, char32_t last) { return code >= first && code <= last; };
  const bool is_control = code < 0x20 || within(0x7F, 0x9F);
  const bool breaks_or_reorders =
      within(0x200E, 0x200F) || within(0x2028, 0x202E) || within(0x2066, 0x2069);
  return !is_control && !breaks_or_reorders && !within(0xD800, 0xDFFF) && code <= 0x10FFFF;
}

/// The length of the first character if it is harmless and in its shortest UTF-8 form, or else 0.
size_t harmless_length(std::string_view text) {
  constexpr std::array<char32_t, 5> kLeastOfLength = {0, 0, 0x80, 0x800, 0x10000};
  const auto lead = static_cast<unsigned char>(text.front());
  const size_t length = std::countl_one(lead);
  if (length == 0) return is_harmless(lead) ? 1 : 0;
  if (length == 1 || length >= kLeastOfLength.size() || length > text.size()) return 0;
  char32_t code = lead & (0x7FU >> length);
  for (const char byte : text.substr(1, length - 1)) {
    if (!is_continuation(byte)) return 0;
    code = code << 6 | (byte & 0x3F);
  }
  return code >= kLeastOfLength[length] && is_harmless(code) ? length : 0;
}

std::string_view variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

const char* code_of(Style style) {
  switch (style) {
    case Style::kPlain:
      return "0";
    case Style::kHeading:
      return "1";
    case Style::kFaint:
      return "2";
    case Style::kGood:
      return "32";
    case Style::kWarning:
      return "1;35";
    case Style::kError:
      return "1;31";
  }
  base::impossible("a style has no colour");
}

}  // namespace

std::string printable(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const size_t length = harmless_length(text);
    if (length == 0) result += base::format("\\x%02x", static_cast<unsigned char>(text.front()));
    result += text.substr(0, length);
    text.remove_prefix(std::max<size_t>(length, 1));
  }
  return result;
}

size_t width_of(std::string_view text) {
  return text.size() - std::ranges::count_if(text, is_continuation);
}

Palette::Palette(std::FILE* stream)
    : has_colour_(isatty(fileno(stream)) == 1 && variable("NO_COLOR").empty() &&
                  variable("TERM") != "dumb") {}

std::string Palette::paint(Style style, std::string_view text) const {
  if (!has_colour_ || style == Style::kPlain) return printable(text);
  return base::format("\x1b[%sm%s\x1b[0m", code_of(style), printable(text).c_str());
}

Table::Table(std::vector<Column> columns) : columns_(std::move(columns)), widths_(columns_.size()) {
  std::vector<std::string> headings(columns_.size());
  std::ranges::transform(columns_, headings.begin(), &Column::heading);
  if (!std::ranges::all_of(headings, &std::string::empty)) add_row(headings, Style::kHeading);
}

void Table::add_row(std::vector<std::string> cells, Style style) {
  if (cells.size() != columns_.size()) base::impossible("a table's row has the wrong length");
  for (size_t i = 0; i < cells.size(); ++i) {
    cells[i] = printable(cells[i]);
    widths_[i] = std::max(widths_[i], width_of(cells[i]));
  }
  rows_.push_back({.cells = std::move(cells), .style = style});
}

std::string Table::render(const Palette& palette, size_t indent) const {
  std::string text;
  for (const Row& row : rows_) {
    std::string line;
    for (size_t i = 0; i < columns_.size(); ++i) {
      const std::string padding(widths_[i] - width_of(row.cells[i]), ' ');
      line += columns_[i].align == Align::kLeft ? row.cells[i] + padding : padding + row.cells[i];
      line += "  ";
    }
    line.erase(line.find_last_not_of(' ') + 1);
    text.append(indent, ' ').append(palette.paint(row.style, line)).append("\n");
  }
  return text;
}

}  // namespace gantry::command
