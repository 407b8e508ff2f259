#include "checker/reports/filters.h"

#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cerrno>
#include <charconv>
#include <cstring>
#include <filesystem>
#include <fstream>

namespace gantry::command {
namespace {

constexpr std::string_view kBlanks = " \t\r";
constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
constexpr std::string_view kCommentMark = "gantry-ignore(";
constexpr size_t kLongestRule = 4096;

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(kBlanks), text.size()));
  return text.substr(0, text.find_last_not_of(kBlanks) + 1);
}

/// Takes what comes before the first of `separators` off the text.
std::string_view take_field(std::string_view& text, const char* separators) {
  const std::string_view field = text.substr(0, text.find_first_of(separators));
  text.remove_prefix(std::min(field.size() + 1, text.size()));
  return trimmed(field);
}

/// Zero if there is no such check.
check::Checks checks_named(std::string_view typed) {
  std::string name;
  for (const unsigned char letter : typed) name += letter == '_' ? '-' : std::tolower(letter);
  if (name == "all" || name == "*") return check::kAllChecks;
  if (name == "uninitialised") name = "uninitialized";
  const auto* found = std::ranges::find_if(check::kChecks, [&](const check::CheckInfo& info) {
    return name == info.name || name == std::string(info.name) + 's';
  });
  return found == check::kChecks.end() ? 0 : 1U << (found - check::kChecks.begin());
}

bool comment_hides(std::string_view line, check::Check kind) {
  const size_t mark = line.find(kCommentMark);
  if (mark == line.npos) return false;
  line.remove_prefix(mark + kCommentMark.size());
  for (std::string_view list = take_field(line, ")"); !list.empty();) {
    if ((checks_named(take_field(list, ", ")) & check::bit_of(kind)) != 0) return true;
  }
  return false;
}

bool is_digits(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == text.npos;
}

/// The rule for a report's first line, "gantry: error: FILE:LINE:COLUMN: MESSAGE [CHECK]". Other
/// text stays as it is.
std::string rule_from_report(std::string_view text) {
  const size_t mark = text.rfind(" [");
  if (mark == text.npos || !text.ends_with(']') ||
      checks_named(text.substr(mark + 2, text.size() - mark - 3)) == 0)
    return std::string(text);
  const std::string_view name = text.substr(mark + 2, text.size() - mark - 3);
  std::string_view file = take_field(text, ":");
  while (file == "gantry" || file == "error" || file == "warning" || file == "note")
    file = take_field(text, ":");
  return fmt::format("{}:{}:{}", name, file, take_field(text, ":"));
}

bool matches(const std::string& pattern, const std::string& text) {
  return pattern.empty() || pattern == text || fnmatch(pattern.c_str(), text.c_str(), 0) == 0;
}

}  // namespace

std::string check_names() {
  std::string names;
  for (const check::CheckInfo& info : check::kChecks) {
    names.append(names.empty() ? "" : ", ").append(info.name);
  }
  return names;
}

check::Checks parse_checks(std::string_view list) {
  check::Checks checks = 0;
  while (!list.empty()) {
    const std::string_view name = take_field(list, ", ");
    if (!name.empty() && checks_named(name) == 0) {
      throw BadInput(fmt::format("'{}' is not a check. The checks are {}", name, check_names()));
    }
    checks |= checks_named(name);
  }
  if (checks == 0) throw BadInput("no check is named. The checks are " + check_names());
  return checks;
}

Suppressions::Rule Suppressions::parse_rule(std::string_view text) {
  Rule rule{.checks = parse_checks(take_field(text, ":")), .file{take_field(text, ":")}};
  if (rule.file.starts_with("./")) rule.file.erase(0, 2);
  const std::string_view line = take_field(text, ":");
  const bool is_number = std::from_chars(line.begin(), line.end(), rule.line).ptr == line.end();
  if (!line.empty() && line != "*" && (!is_number || rule.line == 0)) {
    throw BadInput(
        fmt::format("'{}' is not a line number. A rule is CHECKS[:FILE[:LINE[:VARIABLE]]]", line));
  }
  std::string_view rest = text;
  if (is_digits(take_field(rest, ":"))) text = rest;  // A column, from a report.
  rule.variable = trimmed(text);
  return rule;
}

void Suppressions::read(const std::string& path) {
  std::ifstream file(path);
  std::array<char, kLongestRule + 1> line{};
  size_t number = 1;
  for (; file.getline(line.data(), line.size()); ++number) {
    std::string_view text = line.data();
    if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
    text = take_field(text, "#");
    if (text.empty()) continue;
    const std::string source = fmt::format("{}:{}", path, number);
    try {
      rules_.emplace_back(parse_rule(rule_from_report(text))).source = source;
    } catch (const BadInput& error) {
      throw BadInput(source + ": " + error.what());
    }
  }
  if (!file.is_open() || file.bad()) {
    throw BadInput(fmt::format("cannot read '{}': {}", path, std::strerror(errno)));
  }
  if (!file.eof()) {
    throw BadInput(fmt::format("{}:{}: the line has over {} bytes", path, number, kLongestRule));
  }
}

bool Suppressions::Rule::covers(const check::Finding& finding, const check::Place& place) const {
  std::error_code ignored;
  const std::string whole = std::filesystem::absolute(place.file, ignored);
  const bool is_in_file = matches(file, place.file) || matches(file, whole) ||
                          matches("*/" + file, whole) || whole.ends_with("/" + file);
  return (checks & check::bit_of(finding.check)) != 0 && is_in_file &&
         (line == 0 || line == place.line) && matches(variable, finding.variable);
}

bool Suppressions::hide(const check::Finding& finding) {
  bool is_hidden = false;
  for (const check::Place& place : check::places_of(finding)) {
    is_hidden |= comment_hides(place.text, finding.check);
    for (Rule& rule : rules_) {
      if (rule.covers(finding, place)) is_hidden = rule.is_used = true;
    }
  }
  return is_hidden;
}

std::vector<std::string> Suppressions::unused() const {
  std::vector<std::string> sources;
  for (const Rule& rule : rules_) {
    if (!rule.is_used) sources.push_back(rule.source);
  }
  return sources;
}

}  // namespace gantry::command
