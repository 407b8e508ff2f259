// The omp_* routines that ask about threads, teams and the device, or set a control variable.
#include "atomic.h"
#include "icvs.h"

namespace gantry::device {
namespace {

constexpr uint32_t kMonotonic = 0x80000000U;

int answer(bool yes) { return yes ? 1 : 0; }

}  // namespace

// Threads and nesting

GANTRY_API int omp_get_thread_num() {
  return __gantry_is_lean() || state::place().is_in_team() ? gpu::thread_id() : 0;
}
GANTRY_API int omp_get_num_threads() {
  if (__gantry_is_lean()) return gpu::block_size();
  return state::place().is_in_team() ? team::region_size : 1;
}
GANTRY_API int omp_get_thread_limit() { return team::most_workers(); }
GANTRY_API int omp_get_num_procs() { return host().processors * gpu::warp_size(); }
GANTRY_API int omp_in_parallel() { return answer(state::place().has(Place::kInActiveRegion)); }
GANTRY_API int omp_get_level() { return state::place().level(); }
GANTRY_API int omp_get_active_level() { return omp_in_parallel(); }

GANTRY_API int omp_get_team_size(int level) {
  if (level < 0 || level > omp_get_level()) return -1;
  return level == 1 && omp_in_parallel() != 0 ? team::region_size : 1;
}

GANTRY_API int omp_get_ancestor_thread_num(int level) {
  const int size = omp_get_team_size(level);
  return size > 1 ? gpu::thread_id() : min(size, 0);
}

GANTRY_API void omp_set_num_threads(int count) {
  if (count > 0) change_icvs([&](Icvs& icvs) { icvs.threads = min(count, Icvs::kMostThreads); });
}

GANTRY_API int omp_get_max_threads() {
  const int threads = current_icvs().threads;
  return threads > 0 ? threads : omp_get_thread_limit();
}

GANTRY_API void omp_set_dynamic(int is_on) {
  change_icvs([&](Icvs& icvs) { icvs.is_dynamic = answer(is_on != 0); });
}
GANTRY_API int omp_get_dynamic() { return current_icvs().is_dynamic; }
GANTRY_API int omp_get_supported_active_levels() { return 1; }
GANTRY_API int omp_get_max_active_levels() { return current_icvs().max_active_levels; }

GANTRY_API void omp_set_max_active_levels(int levels) {
  if (levels >= 0) change_icvs([&](Icvs& icvs) { icvs.max_active_levels = min(levels, 1); });
}

GANTRY_API int omp_get_nested() { return 0; }

GANTRY_API void omp_set_nested(int is_on) {
  if (is_on != 0) omp_set_max_active_levels(1);
}

GANTRY_API int omp_get_cancellation() { return 0; }

GANTRY_API void omp_set_schedule(uint32_t kind, int chunk) {
  const uint32_t schedule = kind & ~kMonotonic;
  if (schedule < 1 || schedule > 4) return;
  Icvs icvs = current_icvs();
  icvs.schedule = schedule;
  icvs.is_monotonic = answer((kind & kMonotonic) != 0);
  icvs.chunk = min(max(chunk, 0), Icvs::kMostChunk);
  set_icvs(icvs);
}

GANTRY_API void omp_get_schedule(uint32_t* kind, int* chunk) {
  const Icvs icvs = current_icvs();
  *kind = icvs.schedule | (icvs.is_monotonic != 0 ? kMonotonic : 0);
  *chunk = icvs.chunk;
}

// Teams. The two settings belong to the device, and later launches read them.

GANTRY_API int omp_get_num_teams() { return gpu::block_count(); }
GANTRY_API int omp_get_team_num() { return gpu::block_id(); }
GANTRY_API int omp_get_max_teams() { return atomic::load<atomic::kSystem>(host().mailbox->teams); }

GANTRY_API int omp_get_teams_thread_limit() {
  return atomic::load<atomic::kSystem>(host().mailbox->teams_thread_limit);
}

GANTRY_API void omp_set_num_teams(int count) {
  if (count > 0) atomic::store<atomic::kSystem>(host().mailbox->teams, count);
}

GANTRY_API void omp_set_teams_thread_limit(int limit) {
  if (limit > 0) atomic::store<atomic::kSystem>(host().mailbox->teams_thread_limit, limit);
}

// Tasks

GANTRY_API int omp_in_final() { return answer(state::place().has(Place::kInFinalTask)); }
GANTRY_API int omp_in_explicit_task() { return answer(state::place().has(Place::kInExplicitTask)); }
GANTRY_API int omp_get_max_task_priority() { return 0; }

// A GPU has no places.

GANTRY_API int omp_get_proc_bind() { return 0; }
GANTRY_API int omp_get_num_places() { return 0; }
GANTRY_API int omp_get_place_num() { return -1; }
GANTRY_API int omp_get_place_num_procs(int /*place*/) { return 0; }
GANTRY_API void omp_get_place_proc_ids(int /*place*/, int* /*ids*/) {}
GANTRY_API int omp_get_partition_num_places() { return 0; }
GANTRY_API void omp_get_partition_place_nums(int* /*places*/) {}

// Devices and time

GANTRY_API int omp_is_initial_device() { return 0; }
GANTRY_API int omp_get_device_num() { return host().number; }
GANTRY_API int omp_get_num_devices() { return host().device_count; }
GANTRY_API int omp_get_initial_device() { return host().device_count; }
GANTRY_API int omp_get_default_device() { return current_icvs().default_device; }
GANTRY_API void omp_set_default_device(int device) {
  change_icvs([&](Icvs& icvs) {
    icvs.default_device = max(min(device, Icvs::kMostDevice), -Icvs::kMostDevice);
  });
}

GANTRY_API double omp_get_wtick() { return 1 / static_cast<double>(host().ticks_per_second); }

GANTRY_API double omp_get_wtime() { return static_cast<double>(gpu::clock()) * omp_get_wtick(); }

}  // namespace gantry::device
