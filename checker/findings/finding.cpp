// A record is fields that each end in a null character. The first is a letter for its kind.
#include "checker/findings/finding.h"

#include <algorithm>
#include <charconv>
#include <map>
#include <set>
#include <utility>

namespace gantry::check {
namespace {

class Writer {
 public:
  explicit Writer(std::string_view kind) { put(kind); }

  Writer& put(std::string_view text) {
    std::ranges::replace_copy(text, std::back_inserter(record_), '\0', ' ');
    record_ += '\0';
    return *this;
  }
  Writer& put(uint64_t number) { return put(std::to_string(number)); }
  Writer& put(const Place& place) {
    return put(place.file).put(place.line).put(place.column).put(place.text);
  }

  std::string take() { return std::move(record_); }

 private:
  std::string record_;
};

class Reader {
 public:
  explicit Reader(std::string_view text) : rest_(text) {}

  bool is_cut_short() const { return is_cut_short_; }

  std::string text() {
    const size_t end = rest_.find('\0');
    is_cut_short_ |= end == rest_.npos;
    if (is_cut_short_) return "";
    return std::string(std::exchange(rest_, rest_.substr(end + 1)).substr(0, end));
  }

  template <class Number = uint64_t>
  Number number() {
    const std::string digits = text();
    Number value = 0;
    std::from_chars(digits.data(), digits.data() + digits.size(), value);
    return value;
  }

  Place place() {
    return {
        .file = text(), .line = number<uint32_t>(), .column = number<uint32_t>(), .text = text()};
  }

  Finding finding() {
    Finding finding{.check = static_cast<Check>(number() % kChecks.size()),
                    .message = text(),
                    .place = place(),
                    .variable = text(),
                    .fix = text(),
                    .count = number()};
    if (number() != 0) finding.thread = {.team = number(), .number = number<uint32_t>()};
    for (uint64_t notes = number(); notes > 0 && !is_cut_short_; --notes)
      finding.notes.push_back({.message = text(), .place = place()});
    return finding;
  }

 private:
  std::string_view rest_;
  bool is_cut_short_ = false;
};

}  // namespace

std::string amount(uint64_t count, const char* noun) {
  return std::to_string(count) + ' ' + noun + (count == 1 ? "" : "s");
}

bool is_fortran(std::string_view file) {
  const size_t dot = file.rfind('.');
  return dot != file.npos &&
         (file.substr(dot).starts_with(".f") || file.substr(dot).starts_with(".F"));
}

std::vector<Place> places_of(const Finding& finding) {
  const bool is_pair = finding.check == Check::kRace || finding.check == Check::kBarrier;
  if (is_pair && !finding.notes.empty()) return {finding.place, finding.notes.front().place};
  return {finding.place};
}

uint64_t id_of(const Finding& finding) {
  std::set<std::string> lines;
  for (const Place& place : places_of(finding))
    lines.insert(place.file + ':' + std::to_string(place.line));
  Writer writer(info_of(finding.check).name);
  for (const std::string& line : lines) writer.put(line);
  if (finding.check == Check::kLeak) writer.put(finding.message);
  return std::hash<std::string>()(writer.put(finding.variable).take());
}

std::string finding_record(const Finding& finding) {
  Writer writer("F");
  writer.put(static_cast<uint64_t>(finding.check)).put(finding.message).put(finding.place);
  writer.put(finding.variable).put(finding.fix).put(finding.count).put(finding.thread.has_value());
  if (finding.thread) writer.put(finding.thread->team).put(finding.thread->number);
  writer.put(finding.notes.size());
  for (const Note& note : finding.notes) writer.put(note.message).put(note.place);
  return writer.take();
}

std::string count_record(uint64_t id, uint64_t count) {
  return Writer("C").put(id).put(count).take();
}

std::string refusal_record(const std::string& reason, Remedy remedy) {
  return Writer("R").put(reason).put(static_cast<uint64_t>(remedy)).take();
}

std::string program_record() { return Writer("P").take(); }
std::string start_record() { return Writer("S").take(); }
std::string end_record() { return Writer("E").take(); }
std::string launch_record() { return Writer("L").take(); }

Log read_log(std::string_view text) {
  Log log;
  std::map<uint64_t, uint64_t> counts;
  std::set<uint64_t> seen;
  for (Reader reader(text); !reader.is_cut_short();) {
    const std::string kind = reader.text();
    log.has_device_code |= kind == "P";
    log.has_started |= kind == "S";
    log.unfinished += static_cast<int>(kind == "S") - static_cast<int>(kind == "E");
    if (kind == "L") ++log.launches;
    if (kind == "R") {
      log.refusal = reader.text();
      log.remedy = reader.number() != 0 ? Remedy::kRebuild : Remedy::kUnknown;
    }
    if (kind == "C") {
      const uint64_t id = reader.number();
      counts[id] += reader.number();
    }
    if (kind != "F") continue;
    Finding finding = reader.finding();
    if (reader.is_cut_short()) break;
    counts[id_of(finding)] += finding.count;
    if (seen.insert(id_of(finding)).second) log.findings.push_back(std::move(finding));
  }
  for (Finding& finding : log.findings) finding.count = counts[id_of(finding)];
  return log;
}

}  // namespace gantry::check
