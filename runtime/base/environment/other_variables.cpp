#include "base/environment/other_variables.h"

#include <algorithm>
#include <array>
#include <climits>
#include <optional>
#include <utility>
#include <vector>

#include "base/os.h"
#include "base/scanner.h"

namespace gantry::base {
namespace {

constexpr int kLastCpu = 32767;

bool take_infinity(Scanner& scanner) {
  return scanner.take("infinite") || scanner.take("infinity");
}

/// A number and one of `units`, or `unit` if none follows, as a time of at most kNever.
template <class Units>
bool store_spin_time(std::string_view text, const Units& units, Nanoseconds unit,
                     Settings& settings) {
  Scanner scanner(text);
  Nanoseconds time = kNever;
  if (!take_infinity(scanner)) {
    const std::optional<int64_t> count = scanner.integer<int64_t>(0, INT64_MAX);
    if (!count) return false;
    if (__builtin_mul_overflow(*count, scanner.keyword(units).value_or(unit), &time)) time = kNever;
  }
  if (!scanner.at_end()) return false;
  settings.spin_time = time;
  return true;
}

/// Takes `3`, `2-5` or `0-6:2`.
bool take_cpus(Scanner& scanner, std::vector<int>& cpus) {
  const std::optional<int> first = scanner.integer(0, kLastCpu);
  if (!first) return false;
  const std::optional<int> last = scanner.take('-') ? scanner.integer(*first, kLastCpu) : first;
  const std::optional<int> stride = scanner.take(':') ? scanner.integer(1, kLastCpu) : 1;
  if (!last || !stride || cpus.size() > kLastCpu) return false;
  for (int cpu = *first; cpu <= *last; cpu += *stride) cpus.push_back(cpu);
  return true;
}

/// Takes CPUs, each a place, and sets of CPUs in braces. Commas or spaces separate them.
bool take_places(Scanner& scanner, std::vector<CpuSet>& places) {
  for (;;) {
    const bool is_set = scanner.take('{');
    std::vector<int> cpus;
    do {
      Scanner ahead = scanner;
      if (!is_set && !ahead.integer(0, INT_MAX)) return !places.empty();
      if (!take_cpus(scanner, cpus) || places.size() > kLastCpu) return false;
    } while (is_set && scanner.take(','));
    if (is_set && !scanner.take('}')) return false;
    if (is_set) places.emplace_back();
    for (const int cpu : cpus) (is_set ? places.back() : places.emplace_back()).add(cpu);
    scanner.take(',');
  }
}

/// Keeps what `allowed` has of each place, and drops the places left empty.
void confine(std::vector<CpuSet>& places, const CpuSet& allowed) {
  for (CpuSet& place : places) place = place & allowed;
  std::erase_if(places, [](const CpuSet& place) { return place.empty(); });
}

void bind_to(std::vector<CpuSet> places, Binding binding, Variable::Input& input,
             Settings& settings) {
  const std::vector<CpuSet> asked = places;
  confine(places, input.hardware.cpus);
  if (places != asked) {
    input.remark = "names CPUs that the program may not use: expected only CPUs " +
                   input.hardware.cpus.to_string() + "; " +
                   (places.empty() ? "using the default" : "leaving the others out");
  }
  if (places.empty()) return;
  settings.places = std::move(places);
  settings.icvs.binding = binding;
  settings.binding_list.clear();
}

std::vector<CpuSet> units_named(std::string_view name, const Hardware& hardware) {
  return parse_places(name, hardware)->places;
}

size_t index_of(int cpu, const std::vector<CpuSet>& units) {
  return std::ranges::find_if(units, [&](const CpuSet& unit) { return unit.contains(cpu); }) -
         units.begin();
}

constexpr size_t kLevels = 3;

/// A CPU's socket, its core in that socket, and its thread in that core.
struct Position {
  std::array<size_t, kLevels> numbers;
  int cpu;
};

/// Of every CPU, with neighbours side by side.
std::vector<Position> positions(const Hardware& hardware) {
  const std::vector<CpuSet> sockets = units_named("sockets", hardware);
  std::vector<size_t> cores_seen(sockets.size() + 1);
  std::vector<Position> all;
  for (const CpuSet& core : units_named("cores", hardware)) {
    const std::vector<int> cpus = core.cpus();
    const size_t socket = index_of(cpus.front(), sockets);
    for (size_t thread = 0; thread < cpus.size(); ++thread) {
      all.push_back({.numbers = {socket, cores_seen[socket], thread}, .cpu = cpus[thread]});
    }
    ++cores_seen[socket];
  }
  return all;
}

/// What KMP_AFFINITY says.
struct Affinity {
  enum class Type : uint8_t { kNone, kCompact, kScatter, kBalanced, kLogical, kPhysical, kList };

  std::optional<Type> type;
  std::string_view granularity = "cores";  ///< As OMP_PLACES names it.
  std::vector<size_t> numbers;             ///< Permute and offset.
  std::vector<CpuSet> list;
  bool is_verbose = false;

  bool take_item(Scanner& scanner);
  std::vector<int> cpus_in_order(const Hardware& hardware) const;
};

bool Affinity::take_item(Scanner& scanner) {
  using enum Type;
  constexpr auto kTypes = std::to_array<Keyword<Type>>({{"none", kNone},
                                                        {"disabled", kNone},
                                                        {"compact", kCompact},
                                                        {"scatter", kScatter},
                                                        {"balanced", kBalanced},
                                                        {"logical", kLogical},
                                                        {"physical", kPhysical},
                                                        {"explicit", kList}});
  constexpr auto kGranularities =
      std::to_array<Keyword<std::string_view>>({{"fine", "threads"},
                                                {"thread", "threads"},
                                                {"core", "cores"},
                                                {"tile", "cores"},
                                                {"ll_cache", "ll_caches"},
                                                {"l3_cache", "ll_caches"},
                                                {"numa_domain", "numa_domains"},
                                                {"node", "numa_domains"},
                                                {"die", "sockets"},
                                                {"socket", "sockets"},
                                                {"package", "sockets"}});
  constexpr auto kSwitches = std::to_array<Keyword<bool>>({{"verbose", true},
                                                           {"noverbose", false},
                                                           {"respect", false},
                                                           {"norespect", false},
                                                           {"warnings", false},
                                                           {"nowarnings", false},
                                                           {"reset", false},
                                                           {"noreset", false}});

  if (const auto named = scanner.keyword(kTypes)) return !std::exchange(type, named).has_value();
  if (const auto verbose = scanner.keyword(kSwitches)) {
    is_verbose |= *verbose;
    return true;
  }
  if (const auto number = scanner.integer(0, INT_MAX)) {
    numbers.push_back(*number);
    return numbers.size() <= 2;
  }
  if (scanner.take("proclist")) {
    return scanner.take('=') && scanner.take('[') && take_places(scanner, list) &&
           scanner.take(']');
  }
  if (!(scanner.take("granularity") || scanner.take("gran")) || !scanner.take('=')) return false;
  granularity = scanner.keyword(kGranularities).value_or("");
  return !granularity.empty();
}

// `compact,N` sorts by the N innermost levels first, innermost foremost, and `scatter` counts N
// from the other end. The offset is in cores.
std::vector<int> Affinity::cpus_in_order(const Hardware& hardware) const {
  const auto number = [&](size_t i) { return i < numbers.size() ? numbers[i] : 0; };
  const bool has_permute = type == Type::kCompact || type == Type::kScatter;
  size_t inner = has_permute ? std::min(number(0), kLevels - 1) : 0;
  if (type == Type::kScatter) inner = kLevels - 1 - inner;
  if (type == Type::kPhysical) inner = 1;

  std::vector<Position> all = positions(hardware);
  const size_t cores = std::ranges::count(all, 0, [](const Position& p) { return p.numbers[2]; });
  std::ranges::sort(all, {}, [&](Position position) {
    auto& key = position.numbers;
    std::reverse(key.end() - inner, key.end());
    std::rotate(key.begin(), key.end() - inner, key.end());
    return key;
  });
  const size_t offset = number(has_permute ? 1 : 0) * (inner == 0 ? all.size() / cores : 1);
  std::ranges::rotate(all, all.begin() + offset % all.size());
  std::vector<int> cpus;
  cpus.reserve(all.size());
  for (const Position& position : all) cpus.push_back(position.cpu);
  return cpus;
}

}  // namespace

bool parse_block_time(Variable::Input& input, Settings& settings) {
  constexpr auto kUnits =
      std::to_array<Keyword<Nanoseconds>>({{"ms", kMillisecond}, {"us", kMicrosecond}});
  return store_spin_time(input.text, kUnits, kMillisecond, settings);
}

std::string show_block_time(const Settings& settings) {
  if (!settings.spin_time) return {};
  if (settings.spin_time == kNever) return "infinite";
  return std::to_string(*settings.spin_time / kMicrosecond) + "us";
}

bool parse_spin_count(Variable::Input& input, Settings& settings) {
  constexpr Nanoseconds kSpin = 10;
  constexpr auto kUnits = std::to_array<Keyword<Nanoseconds>>({{"k", kSpin * 1'000},
                                                               {"m", kSpin * 1'000'000},
                                                               {"g", kSpin * 1'000'000'000},
                                                               {"t", kSpin * 1'000'000'000'000}});
  return store_spin_time(input.text, kUnits, kSpin, settings);
}

bool parse_library(Variable::Input& input, Settings& settings) {
  const std::string word = lower_case(trim(input.text));
  if (word == "turnaround") settings.wait_policy = WaitPolicy::kActive;
  if (word == "serial") {
    settings.icvs.threads = 1;
    settings.thread_list.clear();
  }
  return word == "turnaround" || word == "serial" || word == "throughput";
}

bool parse_cpu_affinity(Variable::Input& input, Settings& settings) {
  Scanner scanner(input.text);
  std::vector<CpuSet> places;
  if (!take_places(scanner, places) || !scanner.at_end()) return false;
  bind_to(std::move(places), Binding::kClose, input, settings);
  return true;
}

bool parse_affinity(Variable::Input& input, Settings& settings) {
  using Type = Affinity::Type;
  Scanner scanner(input.text);
  Affinity affinity;
  do {
    if (!affinity.take_item(scanner)) return false;
  } while (scanner.take(','));
  if (!affinity.list.empty()) affinity.type = affinity.type.value_or(Type::kList);
  if (!scanner.at_end() || (affinity.type == Type::kList) == affinity.list.empty()) return false;

  settings.display_affinity |= affinity.is_verbose;
  if (!affinity.type) return true;
  if (affinity.type == Type::kNone) {
    settings.icvs.binding = Binding::kFalse;
    settings.binding_list.clear();
    return true;
  }
  std::vector<CpuSet> places = affinity.list;
  if (places.empty()) {
    for (const int cpu : affinity.cpus_in_order(input.hardware)) places.push_back({cpu});
  }
  if (affinity.granularity != "threads") {
    const std::vector<CpuSet> units = units_named(affinity.granularity, input.hardware);
    for (CpuSet& place : places) {
      const size_t unit = index_of(place.cpus().front(), units);
      if (place.count() == 1 && unit < units.size()) place = units[unit];
    }
  }
  bind_to(std::move(places), affinity.type == Type::kBalanced ? Binding::kSpread : Binding::kClose,
          input, settings);
  return true;
}

// Takes a count of sockets, of cores in each and of threads in each, such as `1s,4c@2,1t`.
bool parse_hardware_subset(Variable::Input& input, Settings& settings) {
  constexpr auto kNames = std::to_array<Keyword<size_t>>({{"s", 0},
                                                          {"socket", 0},
                                                          {"sockets", 0},
                                                          {"c", 1},
                                                          {"core", 1},
                                                          {"cores", 1},
                                                          {"t", 2},
                                                          {"thread", 2},
                                                          {"threads", 2}});
  struct Choice {
    size_t first = 0;
    size_t count = INT_MAX;
  };
  std::array<Choice, kLevels> choices;
  Scanner scanner(input.text);
  do {
    const int count = scanner.take('*') ? INT_MAX : scanner.integer(1, INT_MAX).value_or(INT_MAX);
    const std::optional<size_t> level = scanner.keyword(kNames);
    const std::optional<int> first = scanner.take('@') ? scanner.integer(0, INT_MAX) : 0;
    if (!level || !first) return false;
    choices[*level] = {.first = static_cast<size_t>(*first), .count = static_cast<size_t>(count)};
  } while (scanner.take(','));
  if (!scanner.at_end()) return false;

  CpuSet subset;
  for (const Position& position : positions(input.hardware)) {
    const auto is_in = [](size_t number, Choice c) { return number - c.first < c.count; };
    if (std::ranges::equal(position.numbers, choices, is_in)) subset.add(position.cpu);
  }
  const bool is_bound = settings.icvs.binding != Binding::kFalse;
  std::vector<CpuSet> places = is_bound ? settings.places : std::vector{subset};
  confine(places, subset);
  if (places.empty()) {
    input.remark = "leaves no CPU that the program may use; using them all";
    return true;
  }
  settings.places = std::move(places);
  if (!is_bound) {
    settings.icvs.binding = Binding::kTrue;
    settings.binding_list.clear();
  }
  if (settings.thread_list.empty()) {
    settings.icvs.threads = std::min(settings.icvs.threads, subset.count());
  }
  return true;
}

std::span<const std::string_view> ignored_variables() {
  static constexpr auto kNames = std::to_array<std::string_view>(
      {"GOMP_DEBUG", "KMP_DEBUG", "KMP_DYNAMIC_MODE", "KMP_SCHEDULE", "KMP_TEAMS_THREAD_LIMIT"});
  return kNames;
}

}  // namespace gantry::base
