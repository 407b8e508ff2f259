// Parses and displays lists, schedules and sizes.
#include "base/environment/compound_values.h"

#include <algorithm>
#include <array>
#include <climits>
#include <utility>

#include "base/scanner.h"

namespace gantry::base {
namespace {

constexpr auto kUnits = std::to_array<Keyword<int64_t>>({{"g", kGibibyte},
                                                         {"m", kMebibyte},
                                                         {"k", kKibibyte},
                                                         {"b", 1},
                                                         {"gb", kGibibyte},
                                                         {"mb", kMebibyte},
                                                         {"kb", kKibibyte}});
constexpr auto kSchedules =
    std::to_array<Keyword<ScheduleKind>>({{"static", ScheduleKind::kStatic},
                                          {"dynamic", ScheduleKind::kDynamic},
                                          {"guided", ScheduleKind::kGuided},
                                          {"auto", ScheduleKind::kAuto}});
constexpr auto kModifiers =
    std::to_array<Keyword<bool>>({{"monotonic", true}, {"nonmonotonic", false}});
constexpr auto kBindings = std::to_array<Keyword<Binding>>({{"false", Binding::kFalse},
                                                            {"true", Binding::kTrue},
                                                            {"primary", Binding::kPrimary},
                                                            {"master", Binding::kPrimary},
                                                            {"close", Binding::kClose},
                                                            {"spread", Binding::kSpread}});
constexpr auto kBackends = std::to_array<std::string_view>({"cpu", "cuda", "hsa", "sim", "mpi"});

/// All of `text` as a list of what `parse_item` takes. Empty if it is not one, or has more items
/// than there can be levels of nesting.
template <typename T, typename ParseItem>
std::vector<T> parse_list(std::string_view text, ParseItem parse_item) {
  Scanner scanner(text);
  std::vector<T> items;
  do {
    std::optional<T> item = parse_item(scanner);
    if (!item) return {};
    items.push_back(std::move(*item));
  } while (scanner.take(','));
  if (!scanner.at_end() || items.size() > kMaxActiveLevels) return {};
  return items;
}

/// A list with a value for more than one level asks for nesting, unless a variable says otherwise.
void allow_nesting(Settings& settings, size_t list_size) {
  if (list_size > 1 && !settings.active_levels_are_set) {
    settings.icvs.max_active_levels = kMaxActiveLevels;
  }
}

/// Stores the places that `text` stands for, and remarks on any difference from what it asks.
bool choose_places(std::string_view text, Variable::Input& input, Settings& settings) {
  std::optional<PlaceList> list = parse_places(text, input.hardware);
  if (!list) return false;
  if (list->lacks_topology) {
    input.remark =
        "needs the machine's layout from hwloc (libhwloc.so.15), which is missing or "
        "could not find it; using one place for each CPU";
  }
  if (list->names_unavailable_cpus) {
    input.remark = "names CPUs that the program may not use: expected only CPUs " +
                   input.hardware.cpus.to_string() + "; " +
                   (list->places.empty() ? "using the default" : "leaving the others out");
  }
  settings.places = std::move(list->places);
  return true;
}

std::optional<DeviceRequest> parse_device(Scanner& scanner) {
  const auto* backend =
      std::ranges::find_if(kBackends, [&](std::string_view name) { return scanner.take(name); });
  if (backend == kBackends.end()) return std::nullopt;
  const std::optional<int> count =
      scanner.take(':') ? scanner.integer(0, kMaxDevicesPerBackend) : -1;
  if (!count) return std::nullopt;
  return DeviceRequest{.backend = std::string(*backend), .count = *count};
}

}  // namespace

bool parse_thread_list(Variable::Input& input, Settings& settings) {
  std::vector<int> list =
      parse_list<int>(input.text, [](Scanner& scanner) { return scanner.integer(1, kMaxThreads); });
  if (list.empty()) return false;
  settings.icvs.threads = list.front();
  allow_nesting(settings, list.size());
  settings.thread_list = std::move(list);
  return true;
}

std::string show_thread_list(const Settings& settings) {
  if (settings.thread_list.empty()) return std::to_string(settings.icvs.threads);
  return join(settings.thread_list, [](int threads) { return std::to_string(threads); });
}

bool parse_schedule(Variable::Input& input, Settings& settings) {
  Scanner scanner(input.text);
  const std::optional<bool> monotonic = scanner.keyword(kModifiers);
  if (monotonic && !scanner.take(':')) return false;
  const std::optional<ScheduleKind> kind = scanner.keyword(kSchedules);
  const std::optional<int> chunk = scanner.take(',') ? scanner.integer(1, INT_MAX) : 0;
  if (!kind || !chunk || !scanner.at_end()) return false;
  settings.icvs.schedule = *kind;
  settings.icvs.chunk = kind == ScheduleKind::kAuto ? 0 : *chunk;
  settings.icvs.monotonic = monotonic.value_or(false);
  return true;
}

std::string show_schedule(const Settings& settings) {
  const Icvs& icvs = settings.icvs;
  return (icvs.monotonic ? "monotonic:" : "") + name_of(kSchedules, icvs.schedule) +
         (icvs.chunk > 0 ? "," + std::to_string(icvs.chunk) : "");
}

bool parse_place_list(Variable::Input& input, Settings& settings) {
  if (!choose_places(input.text, input, settings)) return false;
  if (!settings.places.empty()) settings.icvs.binding = Binding::kTrue;
  return true;
}

bool parse_binding_list(Variable::Input& input, Settings& settings) {
  std::vector<Binding> list =
      parse_list<Binding>(input.text, [](Scanner& scanner) { return scanner.keyword(kBindings); });
  if (list.empty()) return false;
  const auto stands_alone = [](Binding b) { return b == Binding::kFalse || b == Binding::kTrue; };
  if (list.size() > 1 && std::ranges::any_of(list, stands_alone)) return false;
  settings.icvs.binding = list.front();
  allow_nesting(settings, list.size());
  settings.binding_list = std::move(list);
  if (settings.icvs.binding == Binding::kFalse || !settings.places.empty()) return true;
  return choose_places("cores", input, settings);
}

std::string show_binding_list(const Settings& settings) {
  if (settings.binding_list.empty()) return name_of(kBindings, settings.icvs.binding);
  return join(settings.binding_list, [](Binding binding) { return name_of(kBindings, binding); });
}

std::optional<size_t> parse_size(std::string_view text, int64_t least, int64_t most,
                                 int64_t plain_unit) {
  Scanner scanner(text);
  const std::optional<int64_t> number = scanner.integer<int64_t>(1, most);
  const int64_t unit = scanner.keyword(kUnits).value_or(plain_unit);
  if (!number || !scanner.at_end()) return std::nullopt;
  if (*number > most / unit || *number * unit < least) return std::nullopt;
  return static_cast<size_t>(*number * unit);
}

std::string show_size(size_t bytes) {
  const auto size = static_cast<int64_t>(bytes);
  if (size == 0) return {};
  const auto* unit =
      std::ranges::find_if(kUnits, [&](const auto& u) { return size % u.value == 0; });
  return std::to_string(size / unit->value) + static_cast<char>(unit->name.front() - 'a' + 'A');
}

std::optional<std::vector<DeviceRequest>> parse_device_list(std::string_view text) {
  std::vector<DeviceRequest> list = parse_list<DeviceRequest>(text, parse_device);
  if (list.empty()) return std::nullopt;
  for (const DeviceRequest& request : list) {
    if (std::ranges::count(list, request.backend, &DeviceRequest::backend) > 1) return std::nullopt;
  }
  return list;
}

bool names_mpi(const std::vector<DeviceRequest>& requests) {
  return std::ranges::count(requests, "mpi", &DeviceRequest::backend) > 0;
}

std::string show_device_list(const std::vector<DeviceRequest>& requests) {
  return join(requests, [](const DeviceRequest& request) {
    return request.backend + (request.count < 0 ? "" : ":" + std::to_string(request.count));
  });
}

}  // namespace gantry::base
