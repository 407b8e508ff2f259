// The format in which a thread reports where it runs.
#pragma once

#include <string>
#include <string_view>

namespace gantry::team {

/// The fields that come from the runtime. The others come from the operating system.
struct AffinityFacts {
  int team_number = 0;
  int team_count = 1;
  int level = 0;
  int thread_number = 0;
  int thread_count = 1;
  int ancestor_thread_number = -1;  ///< At `level` - 1.

  bool operator==(const AffinityFacts&) const = default;
};

/// Fills in the fields of `format` for the calling thread. What is not a field stays as it is.
std::string expand_affinity_format(std::string_view format, const AffinityFacts& facts);

/// The current format: the last one set, or else that of OMP_AFFINITY_FORMAT.
std::string affinity_format();

/// Sets the format for all threads.
void set_affinity_format(std::string_view format);

/// Prints the expansion of `format` to standard output as one line.
void display_affinity(std::string_view format, const AffinityFacts& facts);

}  // namespace gantry::team
