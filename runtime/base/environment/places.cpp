// Parses abstract place names and explicit place lists.
#include "base/environment/places.h"

#include <algorithm>
#include <array>
#include <climits>
#include <utility>

#include "base/scanner.h"

namespace gantry::base {
namespace {

// Bounds on explicit lists, far above any machine, so that a typing mistake cannot exhaust memory.
constexpr int kMaxCpu = 32767;
constexpr int kMaxPlaces = 32768;

enum class Unit : uint8_t { kThreads, kCores, kLastLevelCaches, kNumaDomains, kSockets };

constexpr auto kUnits = std::to_array<Keyword<Unit>>({{"threads", Unit::kThreads},
                                                      {"cores", Unit::kCores},
                                                      {"ll_caches", Unit::kLastLevelCaches},
                                                      {"numa_domains", Unit::kNumaDomains},
                                                      {"sockets", Unit::kSockets}});

/// The optional ":length[:stride]" after a CPU or a place.
struct Interval {
  int length = 1;
  int stride = 1;
};

std::optional<Interval> parse_interval(Scanner& scanner) {
  if (!scanner.take(':')) return Interval{};
  const std::optional<int> length = scanner.integer(1, kMaxPlaces);
  const std::optional<int> stride = scanner.take(':') ? scanner.integer(-kMaxCpu, kMaxCpu) : 1;
  if (!length || !stride) return std::nullopt;
  return Interval{.length = *length, .stride = *stride};
}

bool add_if_in_range(CpuSet& set, int cpu) {
  if (cpu < 0 || cpu > kMaxCpu) return false;
  set.add(cpu);
  return true;
}

/// One item between braces: "cpu", "cpu:length[:stride]" or "!cpu".
bool parse_cpus(Scanner& scanner, CpuSet& included, CpuSet& excluded) {
  const bool excludes = scanner.take('!');
  const std::optional<int> first = scanner.integer(0, kMaxCpu);
  if (!first) return false;
  if (excludes) return add_if_in_range(excluded, *first);
  const std::optional<Interval> interval = parse_interval(scanner);
  if (!interval) return false;
  for (int i = 0; i < interval->length; ++i) {
    if (!add_if_in_range(included, *first + (i * interval->stride))) return false;
  }
  return true;
}

/// "{...}" or a bare CPU number.
std::optional<CpuSet> parse_place(Scanner& scanner) {
  if (const std::optional<int> cpu = scanner.integer(0, kMaxCpu)) return CpuSet{*cpu};
  if (!scanner.take('{')) return std::nullopt;
  CpuSet included;
  CpuSet excluded;
  do {
    if (!parse_cpus(scanner, included, excluded)) return std::nullopt;
  } while (scanner.take(','));
  for (const int cpu : excluded.cpus()) included.remove(cpu);
  if (!scanner.take('}') || included.empty()) return std::nullopt;
  return included;
}

/// Appends `place` and the shifted copies of it that `interval` asks for.
bool repeat_place(const CpuSet& place, Interval interval, std::vector<CpuSet>& places) {
  if (std::ssize(places) + interval.length > kMaxPlaces) return false;
  const std::vector<int> cpus = place.cpus();
  for (int i = 0; i < interval.length; ++i) {
    CpuSet& shifted = places.emplace_back();
    for (const int cpu : cpus) {
      if (!add_if_in_range(shifted, cpu + (i * interval.stride))) return false;
    }
  }
  return true;
}

std::vector<CpuSet> limit_to(const CpuSet& allowed, const std::vector<CpuSet>& places) {
  std::vector<CpuSet> limited;
  for (const CpuSet& place : places) {
    CpuSet part = place & allowed;
    if (!part.empty()) limited.push_back(std::move(part));
  }
  return limited;
}

std::optional<PlaceList> parse_explicit_list(Scanner& scanner, const Hardware& hardware) {
  std::vector<CpuSet> places;
  std::vector<CpuSet> excluded;
  do {
    const bool excludes = scanner.take('!');
    const std::optional<CpuSet> place = parse_place(scanner);
    const std::optional<Interval> interval = excludes ? Interval{} : parse_interval(scanner);
    if (!place || !interval) return std::nullopt;
    if (!repeat_place(*place, *interval, excludes ? excluded : places)) return std::nullopt;
  } while (scanner.take(','));
  for (const CpuSet& place : excluded) std::erase(places, place);
  if (!scanner.at_end() || places.empty()) return std::nullopt;

  PlaceList list = {.places = limit_to(hardware.cpus, places)};
  list.names_unavailable_cpus = list.places != places;
  return list;
}

/// The smallest groups of CPUs that share a NUMA node. A node of another kind of memory may serve
/// the same CPUs, or those of several groups.
std::vector<CpuSet> numa_domains(const Machine& machine) {
  std::vector<CpuSet> domains;
  for (const MemoryNode& node : machine.memory) {
    const bool is_smallest = std::ranges::none_of(machine.memory, [&](const MemoryNode& other) {
      return !other.cpus.empty() && other.cpus != node.cpus &&
             (other.cpus & node.cpus) == other.cpus;
    });
    if (is_smallest && std::ranges::count(domains, node.cpus) == 0) domains.push_back(node.cpus);
  }
  return domains;
}

std::vector<CpuSet> units_of(const Machine& machine, Unit unit) {
  switch (unit) {
    case Unit::kThreads:
      return machine.threads;
    case Unit::kCores:
      return machine.cores;
    case Unit::kLastLevelCaches:
      return machine.last_level_caches;
    case Unit::kNumaDomains:
      return numa_domains(machine);
    case Unit::kSockets:
      return machine.sockets;
  }
  return {};
}

/// What follows an abstract name: nothing, "(count)" or "(count:stride)".
std::optional<PlaceList> parse_abstract_list(Scanner& scanner, Unit unit,
                                             const Hardware& hardware) {
  std::optional<size_t> count = INT_MAX;
  std::optional<size_t> stride = 1;
  if (scanner.take('(')) {
    count = scanner.integer(1, INT_MAX);
    if (scanner.take(':')) stride = scanner.integer(1, INT_MAX);
    if (!scanner.take(')')) return std::nullopt;
  }
  if (!count || !stride || !scanner.at_end()) return std::nullopt;

  std::vector<CpuSet> all;
  if (const std::optional<Machine>& machine = hardware.machine()) {
    all = limit_to(hardware.cpus, units_of(*machine, unit));
  }
  PlaceList list;
  list.lacks_topology = all.empty();
  if (list.lacks_topology) {
    for (const int cpu : hardware.cpus.cpus()) all.push_back({cpu});
  }
  for (size_t i = 0; i < all.size() && list.places.size() < *count; i += *stride) {
    list.places.push_back(std::move(all[i]));
  }
  return list;
}

}  // namespace

std::optional<PlaceList> parse_places(std::string_view text, const Hardware& hardware) {
  Scanner scanner(text);
  if (const std::optional<Unit> unit = scanner.keyword(kUnits)) {
    return parse_abstract_list(scanner, *unit, hardware);
  }
  return parse_explicit_list(scanner, hardware);
}

std::string describe_places(std::span<const CpuSet> places) {
  return join(places, [](const CpuSet& place) {
    return "{" + join(place.cpus(), [](int cpu) { return std::to_string(cpu); }) + "}";
  });
}

}  // namespace gantry::base
