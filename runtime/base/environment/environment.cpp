// Applies the table of variables to an environment, and words the warnings.
#include "base/environment/environment.h"

#include <algorithm>
#include <array>
#include <climits>
#include <numeric>

#include "base/diagnostics.h"
#include "base/environment/other_variables.h"
#include "base/environment/variables.h"
#include "base/scanner.h"

namespace gantry::base {
namespace {

constexpr std::string_view kOpenMpPrefix = "OMP_";
constexpr auto kPrefixes =
    std::to_array<std::string_view>({kOpenMpPrefix, "GANTRY_", "LIBOMPTARGET_", "KMP_", "GOMP_"});

/// One "NAME=value" of the environment.
struct Entry {
  std::string_view name;
  std::string_view value;
};

/// The entries that may be meant for us. A blank value counts as none: scripts clear variables so.
std::vector<Entry> relevant_entries(const char* const* environment) {
  std::vector<Entry> entries;
  for (; environment != nullptr && *environment != nullptr; ++environment) {
    const std::string_view text = *environment;
    const auto starts_text = [&](std::string_view prefix) { return text.starts_with(prefix); };
    if (std::ranges::none_of(kPrefixes, starts_text)) continue;
    const size_t equals = text.find('=');
    if (equals == std::string_view::npos || trim(text.substr(equals + 1)).empty()) continue;
    entries.push_back({.name = text.substr(0, equals), .value = text.substr(equals + 1)});
  }
  return entries;
}

/// "NAME='value'", on one line and of a bounded length.
std::string quote(const Entry& entry) {
  constexpr size_t kLongest = 200;
  const std::string_view value = trim(entry.value);
  std::string text(value.substr(0, kLongest));
  std::ranges::replace_if(text, [](unsigned char c) { return c < ' '; }, '?');
  return std::string(entry.name) + "='" + text + (value.size() > kLongest ? "...'" : "'");
}

/// Parses `entry` into `settings`, adding any warning to `warnings`. False if it is not valid.
bool apply(const Variable& variable, const Entry& entry, const Hardware& hardware,
           Settings& settings, std::vector<std::string>& warnings) {
  Variable::Input input = {.text = entry.value, .hardware = hardware, .remark = {}};
  const bool is_valid = variable.parse(input, settings);
  if (!is_valid) {
    input.remark =
        "is not valid: expected " + std::string(variable.expected) + "; using the default";
  }
  if (!input.remark.empty()) warnings.push_back(quote(entry) + " " + input.remark);
  return is_valid;
}

/// The DeviceVariable::device that `name` stands for, if it is `variable`'s name with a suffix.
std::optional<int> device_in_name(std::string_view name, const Variable& variable) {
  if (!name.starts_with(variable.name)) return std::nullopt;
  const std::string_view suffix = name.substr(variable.name.size());
  if (suffix == "_ALL") return DeviceVariable::kHostAndDevices;
  if (suffix == "_DEV") return DeviceVariable::kEveryDevice;
  constexpr std::string_view kNumbered = "_DEV_";
  if (!suffix.starts_with(kNumbered)) return std::nullopt;
  Scanner scanner(suffix.substr(kNumbered.size()));
  const std::optional<int> device = scanner.integer(0, INT_MAX);
  return scanner.at_end() ? device : std::nullopt;
}

/// Applies the forms of `variable` that have a suffix, then the plain one, which overrides _ALL.
void read_variable(const Variable& variable, const std::vector<Entry>& entries,
                   const Hardware& hardware, Reading& reading) {
  Settings& settings = reading.settings;
  for (const Entry& entry : entries) {
    const std::optional<int> device = device_in_name(entry.name, variable);
    if (!device) continue;
    const bool is_for_host = device == DeviceVariable::kHostAndDevices;
    if (!is_for_host && !variable.has_device_forms) {
      reading.warnings.push_back(quote(entry) + " is ignored: devices have no " +
                                 std::string(variable.name) + " of their own");
      continue;
    }
    Settings unused;
    if (apply(variable, entry, hardware, is_for_host ? settings : unused, reading.warnings) &&
        variable.has_device_forms) {
      settings.device_variables.push_back({.name = std::string(variable.name),
                                           .value = std::string(entry.value),
                                           .device = *device});
    }
  }
  const auto plain = std::ranges::find(entries, variable.name, &Entry::name);
  if (plain != entries.end()) apply(variable, *plain, hardware, settings, reading.warnings);
}

/// How many characters must be added, removed or changed to turn one text into the other.
size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    size_t diagonal = row[0]++;
    for (size_t i = 1; i < row.size(); ++i) {
      const size_t changed = diagonal + (letter == to[i - 1] ? 0 : 1);
      diagonal = row[i];
      row[i] = std::min({changed, row[i] + 1, row[i - 1] + 1});
    }
  }
  return row.back();
}

/// The variable that `name` is probably a misspelling of. Null if it is spelt right or is far from
/// all: launchers and other runtimes have OMP_ variables of their own.
const Variable* intended_variable(std::string_view name) {
  const auto is_meant = [&](const Variable& v) {
    return name == v.name || device_in_name(name, v);
  };
  if (std::ranges::any_of(variables(), is_meant)) return nullptr;
  if (std::ranges::count(ignored_variables(), name) > 0) return nullptr;
  constexpr size_t kShortName = 10;  // Two changes make another word of so short a name.
  const Variable* nearest = nullptr;
  size_t least = name.size() < kShortName ? 2 : 3;
  for (const Variable& variable : variables()) {
    const size_t distance = edit_distance(lower_case(name), lower_case(variable.name));
    if (distance >= least) continue;
    least = distance;
    nearest = &variable;
  }
  return nearest;
}

std::string device_label(int device) {
  return device < 0 ? "[device] " : "[dev " + std::to_string(device) + "] ";
}

}  // namespace

Reading read_environment(const char* const* environment, const Hardware& hardware) {
  Reading reading;
  reading.settings.icvs.threads = std::min(hardware.default_threads, kMaxThreads);
  const std::vector<Entry> entries = relevant_entries(environment);
  for (const Variable& variable : variables()) read_variable(variable, entries, hardware, reading);
  for (const Entry& entry : entries) {
    const Variable* intended = intended_variable(entry.name);
    if (intended == nullptr) continue;
    reading.warnings.push_back(quote(entry) +
                               " is ignored: there is no such variable; did you mean " +
                               std::string(intended->name) + "?");
  }
  return reading;
}

Settings device_settings(const Settings& host, int device) {
  Settings settings = host;
  const Hardware unused = {};  // Only variables that have no device forms consult it.
  for (const Variable& variable : variables()) {
    const DeviceVariable* chosen = nullptr;
    for (const DeviceVariable& given : host.device_variables) {
      if (given.name != variable.name || (given.device >= 0 && given.device != device)) continue;
      if (chosen == nullptr || given.device > chosen->device) chosen = &given;
    }
    if (chosen == nullptr) continue;
    Variable::Input input = {.text = chosen->value, .hardware = unused, .remark = {}};
    if (!variable.parse(input, settings)) impossible("a device's variable is no longer valid");
  }
  return settings;
}

std::string describe_settings(const Settings& settings, bool verbose) {
  std::string text = "OPENMP DISPLAY ENVIRONMENT BEGIN\n  _OPENMP='202111'\n";
  const auto add_line = [&](const std::string& label, const Variable& variable,
                            const Settings& from) {
    text += "  " + label + std::string(variable.name) + "='" + variable.show(from) + "'\n";
  };
  for (const Variable& variable : variables()) {
    if (variable.show == nullptr) continue;
    if (!verbose && !variable.name.starts_with(kOpenMpPrefix)) continue;
    add_line("[host] ", variable, settings);
    std::vector<int> shown;
    for (const DeviceVariable& given : settings.device_variables) {
      const int device = std::max(given.device, DeviceVariable::kEveryDevice);
      if (given.name != variable.name || std::ranges::count(shown, device) > 0) continue;
      shown.push_back(device);
      add_line(device_label(device), variable, device_settings(settings, device));
    }
  }
  return text + "OPENMP DISPLAY ENVIRONMENT END\n";
}

}  // namespace gantry::base
