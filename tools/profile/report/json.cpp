#include "report/json.h"

#include <algorithm>
#include <cmath>
#include <fstream>
#include <nlohmann/json.hpp>
#include <set>
#include <utility>

#include "tools/common/terminal.h"

namespace gantry::profile {
namespace {

using Json = nlohmann::ordered_json;
using command::printable;

std::string line_of(const Json& value) {
  return value.dump(/*indent=*/-1, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace);
}

Json or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

double seconds(Nanoseconds time) { return static_cast<double>(time) / base::kSecond; }

/// `fields`, and then those of a place.
Json at(const Site& site, Json fields = Json::object()) {
  fields["file"] = or_null(site.file);
  fields["line"] = site.line == 0 ? Json() : Json(site.line);
  fields["function"] = or_null(site.function);
  if (!site.address.empty()) fields["address"] = site.address;
  return fields;
}

const char* direction_name(Kind direction) {
  if (direction == Kind::kFill) return "set_on_device";
  if (direction == Kind::kBetweenDevices) return "between_devices";
  return direction == Kind::kToDevice ? "to_device" : "from_device";
}

Json counts_json(const Counts& counts, Json fields) {
  for (const auto& [name, field] : kCountFields)
    fields[name] =
        field == &Counts::seconds ? Json(counts.*field) : Json(std::llround(counts.*field));
  fields["active_lanes"] = counts.active_share();
  return fields;
}

Json line_json(const LineCosts& costs, Json fields) {
  Json line = counts_json(costs.all, std::move(fields));
  line["variables"] = Json::array();
  for (const auto& [name, counts] : costs.variables)
    line["variables"].push_back(counts_json(counts, {{"variable", or_null(name)}}));
  return line;
}

Json costs_json(const KernelCosts& costs) {
  const bool has_registers = costs.registers != 0;
  Json model =
      line_json(costs.total, {{"bound", costs.bound()},
                              {"exact", costs.is_exact},
                              {"teams", std::llround(costs.teams)},
                              {"threads", costs.threads},
                              {"registers", has_registers ? Json(costs.registers) : Json()},
                              {"spilled_bytes", has_registers ? Json(costs.spilled_bytes) : Json()},
                              {"occupancy", costs.occupancy},
                              {"grid_fill", costs.fill}});
  model["lines"] = Json::array();
  for (const auto& [place, own] : costs.lines) {
    model["lines"].push_back(line_json(
        own,
        {{"file", or_null(place.file)}, {"line", place.line == 0 ? Json() : Json(place.line)}}));
  }
  return model;
}

void add_totals(const Profile& profile, Json& process) {
  const Totals& totals = profile.totals;
  const std::vector<Site>& sites = profile.recording.sites();
  for (const char* list : {"kernels", "transfers", "regions"}) process[list] = Json::array();
  for (const KernelTotal& kernel : totals.kernels) {
    process["kernels"].push_back(
        at(sites[kernel.site], {{"device", kernel.device},
                                {"count", kernel.count},
                                {"seconds", seconds(kernel.time)},
                                {"longest_seconds", seconds(kernel.longest)},
                                {"teams", kernel.most_teams}}));
    if (const KernelCosts* costs = profile.costs_of(kernel))
      process["kernels"].back()["model"] = costs_json(*costs);
  }
  for (const TransferTotal& transfer : totals.transfers) {
    Json places = Json::array();
    for (const SiteId site : transfer.sites) places.push_back(at(sites[site]));
    process["transfers"].push_back({{"variable", or_null(sites[transfer.sites.front()].variable)},
                                    {"direction", direction_name(transfer.direction)},
                                    {"count", transfer.count},
                                    {"bytes", transfer.bytes},
                                    {"seconds", seconds(transfer.time)},
                                    {"bytes_per_second", transfer.bandwidth()},
                                    {"places", std::move(places)}});
  }
  for (const RegionTotal& region : totals.regions) {
    process["regions"].push_back(
        at(sites[region.site], {{"count", region.count},
                                {"threads", region.most_threads},
                                {"seconds", seconds(region.time)},
                                {"waiting_seconds", seconds(region.waiting)},
                                {"imbalance", region.imbalance()}}));
  }
  process["allocations"] = {{"count", totals.allocations},
                            {"seconds", seconds(totals.allocation_time)}};
}

Json advice_json(const Sheet& sheet) {
  Json list = Json::array();
  for (const Sheet::Tip& tip : sheet.tips) {
    list.push_back(at(tip.place, {{"pattern", tip.pattern},
                                  {"saving_seconds", seconds(tip.saving)},
                                  {"variable", or_null(tip.place.variable)},
                                  {"count", tip.count},
                                  {"bytes", tip.bytes},
                                  {"problem", tip.problem},
                                  {"fix", tip.fix}}));
  }
  return list;
}

/// The lines of a kernel that cost anything, with those around them.
Json listing_json(const Site& site, const KernelCosts& costs, const Gpu& gpu) {
  constexpr uint32_t kAround = 3;
  std::map<std::string, std::set<uint32_t>> shown;
  for (const auto& [place, own] : costs.lines) {
    if (place.line == 0) continue;
    for (uint32_t line = place.line - std::min(kAround, place.line - 1); line <= place.line + 1;
         ++line)
      shown[place.file].insert(line);
  }
  Json rows = Json::array();
  for (const auto& [file, lines] : shown) {
    std::ifstream source;
    if (std::error_code error; std::filesystem::is_regular_file(file, error)) source.open(file);
    uint32_t read = 0;
    for (const uint32_t line : lines) {
      std::string text;
      for (; read < line && std::getline(source, text); ++read) continue;
      std::ranges::replace(text, '\t', ' ');
      std::erase(text, '\r');
      Json& row = rows.emplace_back(
          Json{{"place", printable(Site{.file = file, .line = line}.short_place())},
               {"text", printable(text)}});
      const auto own = costs.lines.find({file, line});
      if (own == costs.lines.end()) continue;
      row["cells"] = cost_cells(own->second.all, gpu);
      row["share"] = own->second.all.seconds / costs.total.all.seconds;
    }
  }
  return {{"name", printable(site.function + " " + site.short_place())},
          {"operations", costs.total.all.float32 + costs.total.all.float64},
          {"bytes", costs.total.all.memory_bytes},
          {"seconds", costs.total.all.seconds},
          {"rows", std::move(rows)}};
}

Json model_for_page(const Profile& profile) {
  const Gpu& gpu = *profile.modelled.gpu;
  Json model = {{"gpu", gpu.title},
                {"bandwidth", gpu.memory_bandwidth},
                {"float32", gpu.peak(gpu.float32_lanes)},
                {"float64", gpu.peak(gpu.float64_lanes)},
                {"kernels", Json::array()}};
  for (const Sheet::Column& column : cost_columns()) model["headings"].push_back(column.heading);
  for (const KernelTotal& kernel : profile.totals.kernels) {
    if (const KernelCosts* costs = profile.costs_of(kernel))
      model["kernels"].push_back(listing_json(profile.recording.sites()[kernel.site], *costs, gpu));
  }
  return model;
}

Json table_json(const Sheet::Table& table) {
  Json result = {{"title", table.title}};
  for (const Sheet::Column& column : table.columns) {
    result["columns"].push_back({{"heading", column.heading},
                                 {"isNumber", column.holds == Sheet::Column::Holds::kNumber},
                                 {"isPlace", column.holds == Sheet::Column::Holds::kPlace}});
  }
  for (const Sheet::Row& row : table.rows) {
    Json cells = Json::array();
    for (const std::string& cell : row.cells) cells.push_back(printable(cell));
    result["rows"].push_back(
        {{"cells", std::move(cells)}, {"sites", row.sites}, {"direction", row.direction}});
  }
  return result;
}

}  // namespace

std::string json_string(std::string_view text) { return line_of(text); }

std::string summary_json(const Profile& profile, const Sheet& sheet) {
  const Recording& recording = profile.recording;
  const Header& header = recording.header();
  Json process = {{"program", recording.program()},
                  {"pid", header.process},
                  {"rank", header.rank == kNoRank ? Json() : Json(header.rank)},
                  {"seconds", seconds(recording.end() - recording.start())},
                  {"complete", recording.is_whole()},
                  {"events", recording.event_count()},
                  {"lost_events", header.lost_events},
                  {"notes", sheet.notes},
                  {"devices", Json::array()}};
  for (const auto& [number, device] : recording.devices()) {
    process["devices"].push_back(
        {{"number", number}, {"type", device.type}, {"processors", device.processors}});
  }
  if (const Gpu* gpu = profile.modelled.gpu) {
    process["model"] = {{"gpu", gpu->name},
                        {"validated", false},
                        {"warp_size", gpu->rules().warp_size},
                        {"sector_bytes", gpu->rules().sector_bytes},
                        {"seconds", seconds(profile.modelled.device_time)}};
  }
  add_totals(profile, process);
  process["advice"] = advice_json(sheet);
  return line_of(process);
}

std::string page_json(const Profile& profile, const Sheet& sheet, std::span<const Track> tracks,
                      std::span<const Label> labels) {
  const Recording& recording = profile.recording;
  Json page = {{"title", printable(sheet.title)},
               {"overview", sheet.overview},
               {"duration", recording.end() - recording.start()}};
  for (const char* list : {"notes", "tables", "tips", "tracks", "labels"})
    page[list] = Json::array();
  for (const std::string& note : sheet.notes) page["notes"].push_back(printable(note));
  for (const Sheet::Table& table : sheet.tables) page["tables"].push_back(table_json(table));
  for (const Sheet::Tip& tip : sheet.tips) {
    page["tips"].push_back({{"saving", duration_text(tip.saving)},
                            {"place", printable(tip.place.place())},
                            {"problem", printable(tip.problem)},
                            {"fix", printable(tip.fix)},
                            {"site", tip.site}});
  }
  for (const Track& track : tracks) {
    page["tracks"].push_back({{"name", track.name}, {"order", track.order}});
  }
  for (const Label& label : labels) {
    const Site& site = recording.sites()[label.site];
    page["labels"].push_back(
        {{"name", printable(label.name(site))},
         {"place", label.site == 0 ? "" : printable(site.place())},
         {"category", label.category()},
         {"unit", label.unit() == nullptr ? "" : label.unit()},
         {"direction", is_transfer(label.kind) ? direction_text(label.kind) : ""},
         {"site", label.site}});
  }
  if (profile.modelled.gpu != nullptr) page["model"] = model_for_page(profile);
  return line_of(page);
}

}  // namespace gantry::profile
