// Text for people: colour, tables, and users' text made safe to print.
#pragma once

#include <cstdint>
#include <cstdio>
#include <string>
#include <string_view>
#include <vector>

namespace gantry::command {

/// `text` on one line, with nothing that a terminal would obey. Control characters, marks that
/// reorder text and bytes that are not UTF-8 become escapes such as \x1b. A second call changes
/// nothing.
std::string printable(std::string_view text);

/// The number of characters in printable text.
size_t width_of(std::string_view text);

enum class Style : uint8_t { kPlain, kHeading, kFaint, kGood, kWarning, kError };

/// Colours text for one stream, if that is a terminal, NO_COLOR is not set and TERM is not "dumb".
class Palette {
 public:
  explicit Palette(std::FILE* stream);

  /// printable(text), in `style`.
  std::string paint(Style style, std::string_view text) const;

 private:
  bool has_colour_;
};

/// Columns that are as wide as their widest cell. Cells are made printable.
class Table {
 public:
  enum class Align : uint8_t { kLeft, kRight };

  struct Column {
    std::string heading;  ///< If all are empty, there is no line of headings.
    Align align = Align::kLeft;
  };

  explicit Table(std::vector<Column> columns);

  /// `cells` has one for each column.
  void add_row(std::vector<std::string> cells, Style style = Style::kPlain);

  /// The lines, each after `indent` spaces.
  std::string render(const Palette& palette, size_t indent = 0) const;

 private:
  struct Row {
    std::vector<std::string> cells;
    Style style;
  };

  std::vector<Column> columns_;
  std::vector<size_t> widths_;
  std::vector<Row> rows_;
};

}  // namespace gantry::command
