// The cost model's tables.
#include <algorithm>
#include <cmath>
#include <functional>

#include "base/diagnostics.h"
#include "report/sheet.h"

namespace gantry::profile {
namespace {

using Holds = Sheet::Column::Holds;

std::string amount_text(double count) {
  if (count < 0.5) return "-";
  const std::string text = scaled(count, 1000, {"", "k", "M", "G", "T"});
  return text.substr(0, text.find_last_not_of(' ') + 1);
}

std::string size_text(double bytes) { return bytes < 0.5 ? "-" : bytes_text(std::llround(bytes)); }

}  // namespace

Sheet::Table modelled_kernel_table(const Profile& profile) {
  Sheet::Table table{"Kernels (model)",
                     {{"KERNEL", Holds::kPlace},
                      {"FUNCTION", Holds::kName},
                      {"LAUNCHES"},
                      {"MODEL TIME"},
                      {"BOUND", Holds::kName},
                      {"REGISTERS"},
                      {"SPILLS"},
                      {"OCCUPANCY"},
                      {"GRID FILLS"}}};
  for (const KernelTotal& kernel : profile.totals.kernels) {
    const KernelCosts* costs = profile.costs_of(kernel);
    if (costs == nullptr) continue;
    const Site& site = profile.recording.sites()[kernel.site];
    table.rows.push_back(
        {{site.place(), site.function, count_text(kernel.count), duration_text(kernel.time),
          costs->bound(), amount_text(costs->registers), size_text(costs->spilled_bytes),
          percent(costs->occupancy, 1), percent(costs->fill, 1)},
         {kernel.site}});
  }
  return table;
}

std::vector<Sheet::Column> cost_columns() {
  return {{"MODEL TIME"}, {"ASKED"},   {"MOVED"},    {"LANES"},
          {"CONFLICTS"},  {"ATOMICS"}, {"BARRIERS"}, {"FLOPS"}};
}

std::vector<std::string> cost_cells(const Counts& counts, const Gpu& gpu) {
  return {duration_text(std::llround(counts.seconds * base::kSecond)),
          size_text(counts.bytes_requested),
          size_text(counts.sectors * gpu.rules().sector_bytes),
          base::format("%.0f%%", 100 * counts.active_share()),
          amount_text(counts.bank_conflicts),
          amount_text(counts.atomics),
          amount_text(counts.barriers),
          amount_text(counts.float32 + counts.float64)};
}

// A line has a row for each variable that it uses, and one for all else that it does.
Sheet::Table line_table(const Profile& profile) {
  Sheet::Table table{"Lines (model)", {{"LINE", Holds::kPlace}, {"VARIABLE", Holds::kName}}};
  std::ranges::copy(cost_columns(), std::back_inserter(table.columns));
  std::multimap<double, Sheet::Row, std::greater<>> rows;
  for (const auto& [key, costs] : profile.modelled.kernels) {
    for (const auto& [line, own] : costs.lines) {
      const std::string place = line.line == 0 ? profile.recording.sites()[key.first].place()
                                               : Site{.file = line.file, .line = line.line}.place();
      const auto add = [&](const std::string& variable, const Counts& counts) {
        std::vector<std::string> cells = cost_cells(counts, *profile.modelled.gpu);
        cells.insert(cells.begin(), {place, variable});
        rows.emplace(counts.seconds, Sheet::Row{.cells = std::move(cells), .sites = {key.first}});
      };
      Counts rest = own.all;
      for (const auto& [name, counts] : own.variables) {
        add(Site{.variable = name}.variable_name(), counts);
        rest.add(counts, -1);
      }
      if (rest.lanes >= 1) add("", rest);
    }
  }
  for (auto& [seconds, row] : rows) table.rows.push_back(std::move(row));
  return table;
}

}  // namespace gantry::profile
