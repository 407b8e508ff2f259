// A profile for the terminal.
#include <algorithm>
#include <utility>
#include <vector>

#include "base/diagnostics.h"
#include "report/outputs.h"

namespace gantry::profile {
namespace {

using base::format;
using command::Style;
using Holds = Sheet::Column::Holds;

constexpr size_t kRowsOnScreen = 5;
constexpr size_t kTipsOnScreen = 4;
constexpr size_t kWidestCell = 28;

/// `text` cut to fit a column, between two characters.
std::string shortened(const std::string& text, Holds holds, Extent extent) {
  if (extent == Extent::kEverything || holds == Holds::kNumber || text.size() <= kWidestCell) {
    return text;
  }
  constexpr size_t kKept = kWidestCell - 3;
  size_t cut = holds == Holds::kPlace ? text.size() - kKept : kKept;
  while (cut < text.size() && (text[cut] & 0xc0) == 0x80) ++cut;
  if (holds == Holds::kName) return text.substr(0, cut) + "...";
  const size_t folder_end = text.find('/', cut);
  return "..." + text.substr(folder_end == std::string::npos ? cut : folder_end);
}

std::string left_out(size_t shown, size_t count, const command::Palette& palette) {
  if (shown == count) return "";
  return palette.paint(Style::kFaint, format("and %zu more (see --all)", count - shown)) + "\n";
}

std::string table_text(const Sheet::Table& table, const command::Palette& palette, Extent extent) {
  using Align = command::Table::Align;
  std::vector<command::Table::Column> columns;
  columns.reserve(table.columns.size());
  for (const Sheet::Column& column : table.columns) {
    columns.push_back(
        {column.heading, column.holds == Holds::kNumber ? Align::kRight : Align::kLeft});
  }
  command::Table text(columns);
  const size_t count = table.rows.size();
  const size_t shown =
      extent == Extent::kEverything || count <= kRowsOnScreen + 1 ? count : kRowsOnScreen;
  for (size_t row = 0; row < shown; ++row) {
    std::vector<std::string> cells = table.rows[row].cells;
    for (size_t i = 0; i < cells.size(); ++i) {
      cells[i] = shortened(cells[i], table.columns[i].holds, extent);
    }
    text.add_row(std::move(cells));
  }
  return text.render(palette) + left_out(shown, count, palette);
}

std::string tips_text(const Sheet& sheet, const command::Palette& palette, Extent extent) {
  const size_t count = sheet.tips.size();
  if (count == 0) return palette.paint(Style::kGood, "No advice: no wasted work was found.") + "\n";
  const size_t shown = extent == Extent::kEverything ? count : std::min(count, kTipsOnScreen);
  std::string text = palette.paint(Style::kHeading, "   SAVES  ADVICE") + "\n";
  for (size_t i = 0; i < shown; ++i) {
    const Sheet::Tip& tip = sheet.tips[i];
    const std::string place = shortened(tip.place.place(), Holds::kPlace, extent);
    text += palette.paint(Style::kWarning, format("%8s", duration_text(tip.saving).c_str())) +
            "  " + command::printable(place + ": " + tip.problem) +
            "\n          fix: " + command::printable(tip.fix) + "\n";
  }
  return text + left_out(shown, count, palette);
}

}  // namespace

std::string summary_text(const Sheet& sheet, const command::Palette& palette, Extent extent) {
  std::string text =
      palette.paint(Style::kHeading, "gantry: " + sheet.title) + "\n" + sheet.overview + "\n";
  for (const std::string& note : sheet.notes) text += palette.paint(Style::kWarning, note) + "\n";
  for (const Sheet::Table& table : sheet.tables) text += "\n" + table_text(table, palette, extent);
  if (sheet.tables.empty() && sheet.tips.empty()) return text;
  return text + "\n" + tips_text(sheet, palette, extent);
}

}  // namespace gantry::profile
