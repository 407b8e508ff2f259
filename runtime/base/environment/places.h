// The language of OMP_PLACES.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/cpu_set.h"
#include "base/machine.h"

namespace gantry::base {

/// The facts about the system that settings depend on.
struct Hardware {
  CpuSet cpus;              ///< Those that the process may use.
  int default_threads = 1;  ///< The team size if none is asked for.
  const std::optional<Machine>& (*machine)() =
      nullptr;  ///< Slow, so called only for abstract names.
};

/// What a value of OMP_PLACES stands for.
struct PlaceList {
  std::vector<CpuSet> places;  ///< Cut down to Hardware::cpus; places left empty are dropped.
  bool names_unavailable_cpus = false;  ///< An explicit list had to be cut down.
  bool lacks_topology = false;          ///< An abstract name gave one place for each CPU.
};

/// Parses an abstract name or an explicit list. Nothing if it is neither.
std::optional<PlaceList> parse_places(std::string_view text, const Hardware& hardware);

/// The explicit list that parses to `places`.
std::string describe_places(std::span<const CpuSet> places);

}  // namespace gantry::base
