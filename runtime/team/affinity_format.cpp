// Expands the fields of an affinity format: %[[[0].]width]type.
#include "team/affinity_format.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <climits>
#include <cstdio>
#include <optional>

#include "base/growing_set.h"
#include "base/settings.h"
#include "base/thread_id.h"
#include "base/topology.h"

namespace gantry::team {
namespace {

constexpr size_t kWidestField = 65536;

// Formats are kept for good, once each, so that a reader needs no lock.
constinit base::GrowingSet<std::string> formats;
constinit std::atomic<const std::string*> chosen_format = nullptr;

struct Field {
  std::string_view short_name;
  std::string_view long_name;
  std::string (*text)(const AffinityFacts&);
  bool is_number = true;
};

template <int AffinityFacts::* kFact>
std::string fact(const AffinityFacts& facts) {
  return std::to_string(facts.*kFact);
}

std::string host_name(const AffinityFacts& /*facts*/) {
  std::array<char, HOST_NAME_MAX + 1> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

constexpr auto kFields = std::to_array<Field>({
    {"t", "{team_num}", fact<&AffinityFacts::team_number>},
    {"T", "{num_teams}", fact<&AffinityFacts::team_count>},
    {"L", "{nesting_level}", fact<&AffinityFacts::level>},
    {"n", "{thread_num}", fact<&AffinityFacts::thread_number>},
    {"N", "{num_threads}", fact<&AffinityFacts::thread_count>},
    {"a", "{ancestor_tnum}", fact<&AffinityFacts::ancestor_thread_number>},
    {"P", "{process_id}", [](const AffinityFacts&) { return std::to_string(getpid()); }},
    {"i", "{native_thread_id}",
     [](const AffinityFacts&) { return std::to_string(base::thread_id()); }},
    {.short_name = "H", .long_name = "{host}", .text = host_name, .is_number = false},
    {.short_name = "A",
     .long_name = "{thread_affinity}",
     .text = [](const AffinityFacts&) { return base::cpus_of_this_thread().to_string(); },
     .is_number = false},
});

bool take(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

size_t take_width(std::string_view& text) {
  size_t width = 0;
  for (; !text.empty() && text.front() >= '0' && text.front() <= '9'; text.remove_prefix(1)) {
    width = std::min((width * 10) + static_cast<size_t>(text.front() - '0'), kWidestField);
  }
  return width;
}

/// Consumes and expands the field whose % has just been read. Consumes nothing if there is none.
std::optional<std::string> take_field(std::string_view& format, const AffinityFacts& facts) {
  std::string_view rest = format;
  const bool with_zeros = take(rest, "0.");
  const bool to_the_right = with_zeros || take(rest, ".");
  const size_t width = take_width(rest);
  const auto* field = std::ranges::find_if(
      kFields, [&](const Field& f) { return take(rest, f.short_name) || take(rest, f.long_name); });
  if (field == kFields.end()) return std::nullopt;
  format = rest;

  std::string text = field->text(facts);
  const size_t padding = width - std::min(width, text.size());
  if (with_zeros && field->is_number) {
    text.insert(text.starts_with('-') ? 1 : 0, padding, '0');
  } else {
    text.insert(to_the_right ? 0 : text.size(), padding, ' ');
  }
  return text;
}

}  // namespace

std::string expand_affinity_format(std::string_view format, const AffinityFacts& facts) {
  std::string text;
  while (!format.empty()) {
    if (take(format, "%%")) {
      text += '%';
    } else if (take(format, "%")) {
      text += take_field(format, facts).value_or("%");
    } else {
      text += format.front();
      format.remove_prefix(1);
    }
  }
  return text;
}

std::string affinity_format() {
  const std::string* chosen = chosen_format.load();
  return chosen != nullptr ? *chosen : base::settings().affinity_format;
}

void set_affinity_format(std::string_view format) { chosen_format = &formats.find_or_add(format); }

void display_affinity(std::string_view format, const AffinityFacts& facts) {
  std::puts(expand_affinity_format(format, facts).c_str());
}

}  // namespace gantry::team
