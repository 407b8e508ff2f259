// The routines about places, binding and the affinity format, and omp_display_env.
#include <omp.h>

#include <algorithm>
#include <string>
#include <vector>

#include "abi/export.h"
#include "base/settings.h"
#include "base/topology.h"
#include "team/affinity_format.h"
#include "team/current.h"

using namespace gantry;

namespace {

/// Copies as much of `text` as fits before a terminating zero, and returns its whole length.
size_t copy_out(const std::string& text, char* buffer, size_t size) {
  if (buffer != nullptr && size > 0) buffer[text.copy(buffer, size - 1)] = '\0';
  return text.size();
}

std::string given_or_current(const char* format) {
  return format != nullptr && *format != '\0' ? format : team::affinity_format();
}

/// The CPUs of a place; none if there is no such place.
std::vector<int> cpus_of_place(int place) {
  const std::vector<base::CpuSet>& places = base::settings().places;
  if (place < 0 || place >= std::ssize(places)) return {};
  return places[static_cast<size_t>(place)].cpus();
}

}  // namespace

GANTRY_API int omp_get_num_procs() { return base::processor_count(); }

GANTRY_API omp_proc_bind_t omp_get_proc_bind() {
  return static_cast<omp_proc_bind_t>(team::icvs().binding);
}

GANTRY_API int omp_get_num_places() { return static_cast<int>(base::settings().places.size()); }

GANTRY_API int omp_get_place_num_procs(int place) {
  return static_cast<int>(cpus_of_place(place).size());
}

GANTRY_API void omp_get_place_proc_ids(int place, int* ids) {
  std::ranges::copy(cpus_of_place(place), ids);
}

GANTRY_API int omp_get_place_num() { return team::placement().place; }

GANTRY_API int omp_get_partition_num_places() { return team::placement().count; }

GANTRY_API void omp_get_partition_place_nums(int* places) {
  const team::Placement placement = team::placement();
  const int place_count = omp_get_num_places();
  for (int i = 0; i < placement.count; ++i) places[i] = (placement.first + i) % place_count;
}

GANTRY_API void ompc_set_affinity_format(const char* format) {
  if (format != nullptr) team::set_affinity_format(format);
}

GANTRY_API size_t ompc_get_affinity_format(char* buffer, size_t size) {
  return copy_out(team::affinity_format(), buffer, size);
}

GANTRY_API void ompc_display_affinity(const char* format) {
  team::display_affinity(given_or_current(format), team::affinity_facts());
}

GANTRY_API size_t ompc_capture_affinity(char* buffer, size_t size, const char* format) {
  return copy_out(team::expand_affinity_format(given_or_current(format), team::affinity_facts()),
                  buffer, size);
}

GANTRY_API void omp_display_env(int verbose) { base::display_environment(verbose != 0); }
