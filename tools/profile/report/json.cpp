#include "report/json.h"

#include <nlohmann/json.hpp>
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

void add_totals(const Totals& totals, const std::vector<Site>& sites, Json& process) {
  for (const char* list : {"kernels", "transfers", "regions"}) process[list] = Json::array();
  for (const KernelTotal& kernel : totals.kernels) {
    process["kernels"].push_back(
        at(sites[kernel.site], {{"device", kernel.device},
                                {"count", kernel.count},
                                {"seconds", seconds(kernel.time)},
                                {"longest_seconds", seconds(kernel.longest)},
                                {"teams", kernel.most_teams}}));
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

Json advice_json(const Profile& profile, const Sheet& sheet) {
  Json list = Json::array();
  for (size_t i = 0; i < sheet.tips.size(); ++i) {
    const Advice& advice = profile.findings.advice[i];
    const Site& site = profile.recording.sites()[advice.site];
    list.push_back(at(site, {{"pattern", sheet.tips[i].pattern},
                             {"saving_seconds", seconds(advice.saving)},
                             {"variable", or_null(site.variable)},
                             {"count", advice.count},
                             {"bytes", advice.bytes},
                             {"problem", sheet.tips[i].problem},
                             {"fix", sheet.tips[i].fix}}));
  }
  return list;
}

Json table_json(const Sheet::Table& table) {
  Json result = {{"title", table.title}};
  for (const Sheet::Column& column : table.columns) {
    result["columns"].push_back(
        {{"heading", column.heading}, {"isNumber", column.holds == Sheet::Column::Holds::kNumber}});
  }
  for (const Sheet::Row& row : table.rows) {
    Json cells = Json::array();
    for (const std::string& cell : row.cells) cells.push_back(printable(cell));
    result["rows"].push_back({{"cells", std::move(cells)}, {"sites", row.sites}});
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
  add_totals(profile.totals, recording.sites(), process);
  process["advice"] = advice_json(profile, sheet);
  return line_of(process);
}

std::string page_json(const Recording& recording, const Sheet& sheet, std::span<const Track> tracks,
                      std::span<const Label> labels) {
  Json page = {{"title", printable(sheet.title)},
               {"overview", sheet.overview},
               {"duration", recording.end() - recording.start()}};
  for (const char* list : {"notes", "tables", "tips", "tracks", "labels"})
    page[list] = Json::array();
  for (const std::string& note : sheet.notes) page["notes"].push_back(printable(note));
  for (const Sheet::Table& table : sheet.tables) page["tables"].push_back(table_json(table));
  for (const Sheet::Tip& tip : sheet.tips) {
    page["tips"].push_back({{"saving", tip.saving},
                            {"place", printable(tip.place)},
                            {"problem", printable(tip.problem)},
                            {"fix", tip.fix},
                            {"site", tip.site}});
  }
  for (const Track& track : tracks) {
    page["tracks"].push_back({{"name", track.name}, {"order", track.order}});
  }
  for (const Label& label : labels) {
    const Site& site = recording.sites()[label.site];
    page["labels"].push_back({{"name", printable(label.name(site))},
                              {"place", label.site == 0 ? "" : printable(site.place())},
                              {"category", label.category()},
                              {"unit", label.unit() == nullptr ? "" : label.unit()},
                              {"site", label.site}});
  }
  return line_of(page);
}

}  // namespace gantry::profile
