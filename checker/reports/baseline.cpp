#include "checker/reports/baseline.h"

#include <cstring>
#include <fstream>

#include "checker/reports/filters.h"
#include "tools/common/json.h"

namespace gantry::command {
namespace {

std::string without_blanks(std::string text) {
  std::erase_if(text, [](unsigned char one) { return std::isspace(one) != 0; });
  return text;
}

std::string text_of(const Json& value) { return value.is_null() ? "" : value.get<std::string>(); }

}  // namespace

void Baseline::read(const std::string& path) {
  std::ifstream file(path);
  if (!file) throw BadInput("cannot read '" + path + "': " + std::strerror(errno));
  try {
    Json report = Json::parse(file);
    for (Json& finding : report.at("findings")) {
      Json& place = finding["place"];
      known_.emplace(finding.at("check"), text_of(finding["variable"]), text_of(place["file"]),
                     without_blanks(text_of(place["text"])));
    }
  } catch (const Json::exception&) {
    throw BadInput("'" + path + "' is no baseline: make one with 'gantry check --json -o FILE'");
  }
}

// Either line of a race may be the one that is met second.
bool Baseline::has(const check::Finding& finding) const {
  return std::ranges::any_of(places_of(finding), [&](const check::Place& place) {
    return known_.contains({std::string(check::info_of(finding.check).name), finding.variable,
                            place.file, without_blanks(place.text)});
  });
}

}  // namespace gantry::command
