// The report as SARIF 2.1.0, which code review tools show beside the source.
#include <fmt/format.h>

#include "checker/reports/report.h"
#include "tools/common/json.h"

namespace gantry::command {
namespace {

std::string uri_of(const std::string& path) {
  std::string uri = path.starts_with('/') ? "file://" : "";
  for (const unsigned char one : path)
    uri += std::isalnum(one) != 0 || std::string_view("/._-").find(one) != std::string_view::npos
               ? std::string(1, one)
               : fmt::format("%{:02X}", one);
  return uri;
}

Json location_of(const check::Place& place) {
  Json region = {{"startLine", place.line}, {"snippet", {{"text", place.text}}}};
  if (place.column != 0) region["startColumn"] = place.column;
  return {{"physicalLocation",
           {{"artifactLocation", {{"uri", uri_of(place.file)}}}, {"region", region}}}};
}

Json result_of(const check::Finding& finding, check::Severity severity) {
  constexpr std::array kLevels{"error", "warning", "note"};
  Json result = {
      {"ruleId", check::info_of(finding.check).name},
      {"level", kLevels.at(static_cast<size_t>(severity))},
      {"message",
       {{"text", finding.message + (finding.fix.empty() ? "" : ". Fix: " + finding.fix)}}},
      {"occurrenceCount", std::max<uint64_t>(finding.count, 1)}};
  if (finding.place.line != 0) result["locations"].push_back(location_of(finding.place));
  for (const check::Note& note : finding.notes) {
    if (note.place.line == 0) continue;
    Json related = location_of(note.place);
    related["id"] = result["relatedLocations"].size();
    related["message"]["text"] = note.message;
    result["relatedLocations"].push_back(related);
  }
  return result;
}

}  // namespace

std::string CheckReport::as_sarif() const {
  Json run = {{"results", Json::array()}};
  run["tool"]["driver"] = {{"name", "gantry check"}, {"version", GANTRY_VERSION}};
  for (const check::CheckInfo& info : check::kChecks)
    run["tool"]["driver"]["rules"].push_back({{"id", info.name}});
  run["invocations"].push_back(
      {{"executionSuccessful", has_finished() && why_unchecked().empty()}});
  for (const check::Finding& finding : log.findings)
    run["results"].push_back(result_of(finding, severity_of(finding)));
  return json_text({{"version", "2.1.0"}, {"runs", Json::array({run})}});
}

}  // namespace gantry::command
