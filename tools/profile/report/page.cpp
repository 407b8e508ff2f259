// A profile and its timeline, put into page.html.
#include <cinttypes>
#include <map>
#include <string_view>
#include <utility>
#include <vector>

#include "report/json.h"
#include "report/outputs.h"
#include "report/timeline.h"

namespace gantry::profile {
namespace {

constexpr unsigned char kPage[] = {
#embed "page.html"
};

/// Inside a script element only "<" could start markup, and in JSON only strings hold one.
void write_as_script(std::string_view json, std::FILE* file) {
  for (const char character : json) {
    character == '<' ? std::fputs("\\u003c", file) : std::fputc(character, file);
  }
}

}  // namespace

void write_page(const Profile& profile, Sheet sheet, uint64_t most_events, std::FILE* file) {
  const Recording& recording = profile.recording;
  constexpr std::string_view kMark = "@PROFILE@";
  const std::string_view page(reinterpret_cast<const char*>(kPage), sizeof kPage);
  const size_t mark = page.find(kMark);
  std::fwrite(page.data(), 1, mark, file);

  std::vector<Label> labels;
  std::map<Label, size_t> label_numbers;
  const char* separator = "";
  Timeline timeline(recording, most_events, [&](const Slice& slice) {
    const auto [entry, is_new] = label_numbers.try_emplace(slice.label, labels.size());
    if (is_new) labels.push_back(slice.label);
    std::fprintf(file, "%s[%zu,%zu,%" PRId64 ",%" PRId64 ",%zu,%" PRIu64 ",%d",
                 std::exchange(separator, ",\n"), slice.track, slice.depth, slice.begin,
                 slice.end - slice.begin, entry->second, slice.amount, slice.is_unfinished ? 1 : 0);
    if (slice.origin) {
      std::fprintf(file, ",%zu,%" PRId64, slice.origin->track, slice.begin - slice.origin->time);
    }
    std::fputc(']', file);
  });
  std::fputs("{\"slices\":[\n", file);
  timeline.run();
  std::fputs("],\n\"sheet\":", file);
  if (timeline.resolution() != 0)
    sheet.notes.push_back(crowding_note(recording, timeline.resolution()));
  write_as_script(page_json(profile, sheet, timeline.tracks(), labels), file);
  std::fputc('}', file);
  const std::string_view rest = page.substr(mark + kMark.size());
  std::fwrite(rest.data(), 1, rest.size(), file);
}

}  // namespace gantry::profile
