#include "checker/reports/causes.h"

#include <map>

namespace gantry::command {

std::vector<Cause> group_by_cause(std::span<const check::Finding> findings) {
  std::vector<Cause> causes;
  std::map<std::pair<check::Check, std::string>, size_t> by_key;
  for (const check::Finding& finding : findings) {
    std::vector<std::string> keys;
    if (!finding.variable.empty()) keys.push_back(finding.variable);
    if (!finding.notes.empty() && finding.notes.back().place.line != 0)
      keys.push_back(finding.notes.back().place.file + ':' +
                     std::to_string(finding.notes.back().place.line));
    size_t index = causes.size();
    for (const std::string& key : keys)
      index = std::min(index, by_key.try_emplace({finding.check, key}, index).first->second);
    for (const std::string& key : keys) by_key[{finding.check, key}] = index;
    if (index == causes.size()) causes.emplace_back();
    causes[index].push_back(&finding);
  }
  return causes;
}

}  // namespace gantry::command
