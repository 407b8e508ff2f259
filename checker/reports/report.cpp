#include "checker/reports/report.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "checker/reports/causes.h"
#include "tools/common/json.h"

namespace gantry::command {
namespace {

using check::amount;
using check::Finding;
using check::Place;
using check::Severity;

constexpr size_t kWidestExcerpt = 160;
constexpr size_t kMostUngrouped = 15;

constexpr const char* kHowToRebuild =
    "compile and link with 'gantry-cc -g -fopenmp --offload-arch=sim' (or gantry-c++, gantry-fc or "
    "sim-amd); "
    "to keep a real GPU's --offload-arch, add '-g -fopenmp-target-jit'";

const char* name_of(Severity severity) {
  if (severity == Severity::kError) return "error";
  return severity == Severity::kWarning ? "warning" : "note";
}

Style style_of(Severity severity) {
  if (severity == Severity::kError) return Style::kError;
  return severity == Severity::kWarning ? Style::kWarning : Style::kHeading;
}

std::string prefix_of(const Place& place) {
  if (place.line == 0) return "";
  if (place.column == 0) return fmt::format("{}:{}: ", place.file, place.line);
  return fmt::format("{}:{}:{}: ", place.file, place.line, place.column);
}

/// The source line, or the part of a long one around the column, with a caret under that.
std::string excerpt(const Place& place, const Palette& palette) {
  if (place.text.empty()) return "";
  const size_t column = std::min<size_t>(std::max(place.column, 1U) - 1, place.text.size());
  const size_t first = column < kWidestExcerpt ? 0 : column - kWidestExcerpt / 2;
  std::string text = place.text.substr(first, kWidestExcerpt);
  std::ranges::replace(text, '\t', ' ');
  const std::string margin = fmt::format("{:5} | ", place.line);
  std::string lines = palette.paint(Style::kFaint, margin) + printable(text) +
                      (first + text.size() < place.text.size() ? " ...\n" : "\n");
  if (place.column == 0) return lines;
  return lines + palette.paint(Style::kFaint, fmt::format("{:>{}}", "| ", margin.size())) +
         std::string(width_of(printable(text.substr(0, column - first))), ' ') +
         palette.paint(Style::kGood, "^") + '\n';
}

std::string describe(const Finding& finding, Severity severity, const Palette& palette) {
  std::string text =
      fmt::format("gantry: {}: {} [{}]\n{}", palette.paint(style_of(severity), name_of(severity)),
                  palette.paint(Style::kHeading, prefix_of(finding.place) + finding.message),
                  check::info_of(finding.check).name, excerpt(finding.place, palette));
  if (finding.thread || finding.count > 1) text += "  " + amount(finding.count, "time");
  if (finding.thread) {
    text += fmt::format(", {}in thread {} of team {}", finding.count > 1 ? "first " : "",
                        finding.thread->number, finding.thread->team);
  }
  if (!text.ends_with('\n')) text += '\n';
  const Place* shown = &finding.place;
  for (const check::Note& note : finding.notes) {
    text += fmt::format("  note: {}\n", printable(prefix_of(note.place) + note.message));
    if (severity != Severity::kNote && note.place != *shown) text += excerpt(note.place, palette);
    shown = &note.place;
  }
  if (finding.fix.empty()) return text;
  return text +
         fmt::format("  {}: {}\n", palette.paint(Style::kGood, "fix"), printable(finding.fix));
}

/// The first screen has a line for each cause. Then each has its first finding, and the others'
/// places.
std::string describe_causes(const CheckReport& report, const Palette& palette) {
  constexpr size_t kMostInFull = 8;
  constexpr size_t kMostPlaces = 4;
  std::vector<Cause> causes = group_by_cause(report.log.findings);
  std::ranges::sort(causes, {}, [&](const Cause& cause) {
    return std::pair(report.severity_of(*cause.front()), cause.front());
  });
  std::string text =
      fmt::format("gantry: {} have {}; --all shows each in full\n",
                  amount(report.log.findings.size(), "finding"), amount(causes.size(), "cause"));
  std::string details;
  for (size_t i = 0; i < causes.size(); ++i) {
    const Cause& cause = causes[i];
    const Finding& first = *cause.front();
    text += printable(
                fmt::format("  {}{}{} [{}]", prefix_of(first.place), first.message,
                            cause.size() > 1 ? fmt::format(", and {} more", cause.size() - 1) : "",
                            check::info_of(first.check).name)) +
            '\n';
    if (i >= kMostInFull) continue;
    details += describe(first, report.severity_of(first), palette);
    for (const Finding* other :
         std::span(cause).subspan(1, std::min(cause.size() - 1, kMostPlaces)))
      details += "  also: " + printable(prefix_of(other->place) + other->message) + '\n';
    details += '\n';
  }
  return text + '\n' + details;
}

Json json_of(const Place& place) {
  if (place.line == 0) return nullptr;
  return {{"file", place.file},
          {"line", place.line},
          {"column", place.column != 0 ? Json(place.column) : Json()},
          {"text", place.text}};
}

Json or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

Json json_of(const Finding& finding, Severity severity) {
  Json notes = Json::array();
  for (const check::Note& note : finding.notes) {
    notes.push_back({{"message", note.message}, {"place", json_of(note.place)}});
  }
  return {{"check", check::info_of(finding.check).name},
          {"severity", name_of(severity)},
          {"message", finding.message},
          {"place", json_of(finding.place)},
          {"variable", or_null(finding.variable)},
          {"team", finding.thread ? Json(finding.thread->team) : Json()},
          {"thread", finding.thread ? Json(finding.thread->number) : Json()},
          {"count", finding.count},
          {"notes", notes},
          {"fix", or_null(finding.fix)}};
}

std::vector<std::string_view> names_of(check::Checks checks) {
  std::vector<std::string_view> names;
  for (size_t i = 0; i < check::kChecks.size(); ++i) {
    if ((checks >> i & 1) != 0) names.push_back(check::kChecks[i].name);
  }
  return names;
}

}  // namespace

Severity CheckReport::severity_of(const Finding& finding) const {
  const Severity severity = check::info_of(finding.check).severity;
  return is_strict && severity == Severity::kWarning ? Severity::kError : severity;
}

size_t CheckReport::count(Severity severity) const {
  return std::ranges::count(log.findings, severity,
                            [&](const Finding& finding) { return severity_of(finding); });
}

std::string CheckReport::why_unchecked() const {
  if (!log.refusal.empty() || log.has_started) return log.refusal;
  return log.has_device_code ? "the program ran no target construct on a device"
                             : "the program has no device code";
}

std::string CheckReport::summary(const Palette& palette) const {
  const size_t errors = count(Severity::kError);
  const size_t warnings = count(Severity::kWarning);
  std::string text;
  if (errors + warnings > 0) {
    text = palette.paint(errors > 0 ? Style::kError : Style::kWarning,
                         amount(errors, "error") + " and " + amount(warnings, "warning"));
  } else if (why_unchecked().empty() && !has_finished()) {
    text = palette.paint(Style::kWarning, "no verdict: nothing was found");
  } else if (why_unchecked().empty()) {
    text = palette.paint(Style::kGood, known > 0 ? "no new errors" : "no errors");
  }
  if (!text.empty()) text += " in " + amount(log.launches, "kernel run");
  if (!why_unchecked().empty()) text += text.empty() ? "not checked" : "; the rest was not checked";
  if (suppressed > 0) text += fmt::format("; {} suppressed", suppressed);
  if (known > 0) text += fmt::format("; {} in the baseline", known);
  if (checks != check::kAllChecks) {
    text += fmt::format("; {} of {} checks were on", std::popcount(checks), check::kChecks.size());
  }
  if (log.refusal.empty() && ending.signal != 0) {
    text += fmt::format("; a signal ended the program: {}", strsignal(ending.signal));
  } else if (log.refusal.empty() && ending.status != 0) {
    text += fmt::format("; the program ended with status {}", ending.status);
  } else if (log.refusal.empty() && log.unfinished > 0) {
    text += fmt::format("; {} of the program's processes did not finish", log.unfinished);
  }
  return "gantry: " + text + '\n';
}

std::string CheckReport::as_text(const Palette& palette) const {
  std::string text;
  if (lists_all || log.findings.size() <= kMostUngrouped) {
    for (const Finding& finding : log.findings)
      text += describe(finding, severity_of(finding), palette) + '\n';
  } else {
    text = describe_causes(*this, palette);
  }
  for (const std::string& source : unused_suppressions) {
    text += fmt::format("gantry: note: {}: this suppression matched nothing\n", printable(source));
  }
  if (const std::string reason = why_unchecked(); !reason.empty()) {
    text += fmt::format("gantry: {}: cannot check: {}\n", palette.paint(Style::kError, "error"),
                        printable(reason));
    if (log.needs_rebuilding()) {
      text += fmt::format("  {}: {}\n", palette.paint(Style::kGood, "fix"), kHowToRebuild);
    }
  }
  return text + summary(palette);
}

std::string CheckReport::as_json() const {
  Json findings = Json::array();
  for (const Finding& finding : log.findings) {
    findings.push_back(json_of(finding, severity_of(finding)));
  }
  const Json unchecked = {{"reason", why_unchecked()},
                          {"fix", or_null(log.needs_rebuilding() ? kHowToRebuild : "")}};
  return json_text({{"findings", findings},
                    {"errors", count(Severity::kError)},
                    {"warnings", count(Severity::kWarning)},
                    {"suppressed", suppressed},
                    {"in_baseline", known},
                    {"finished", has_finished()},
                    {"unused_suppressions", unused_suppressions},
                    {"kernel_runs", log.launches},
                    {"checks", names_of(checks)},
                    {"unchecked", why_unchecked().empty() ? Json() : unchecked},
                    {"status", ending.signal == 0 ? Json(ending.status) : Json()},
                    {"signal", ending.signal != 0 ? Json(ending.signal) : Json()}});
}

}  // namespace gantry::command
