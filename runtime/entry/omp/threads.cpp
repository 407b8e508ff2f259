// The routines that ask about threads, teams, tasks and time, and that set control variables.
#include <omp.h>

#include <algorithm>

#include "abi/export.h"
#include "base/diagnostics.h"
#include "base/os.h"
#include "base/settings.h"
#include "task/completion.h"
#include "team/current.h"

namespace gantry::entry {
namespace {

const team::Region& region() { return team::current().team().region(); }

const team::DeviceDefaults& defaults() { return *region().group->defaults; }

/// Warns of an argument below `least`, which is then ignored.
bool is_at_least(int least, int value, const char* routine) {
  if (value >= least) return true;
  base::warn("%s(%d) is ignored: the value must be at least %d", routine, value, least);
  return false;
}

double in_seconds(base::Nanoseconds time) {
  return static_cast<double>(time) / static_cast<double>(base::kSecond);
}

}  // namespace

GANTRY_API int omp_get_thread_num() { return static_cast<int>(team::current().index); }
GANTRY_API int omp_get_num_threads() { return static_cast<int>(team::current().team().size()); }
GANTRY_API int omp_get_max_threads() { return team::icvs().threads; }
GANTRY_API int omp_get_thread_limit() { return team::icvs().thread_limit; }

GANTRY_API void omp_set_num_threads(int threads) {
  if (!is_at_least(1, threads, "omp_set_num_threads")) return;
  if (threads > base::kMaxThreads) {
    base::warn("omp_set_num_threads(%d): a team has at most %d threads", threads,
               base::kMaxThreads);
  }
  team::icvs().threads = std::min(threads, base::kMaxThreads);
}

GANTRY_API void omp_set_dynamic(int is_on) { team::icvs().dynamic = is_on != 0; }
GANTRY_API int omp_get_dynamic() { return team::icvs().dynamic ? 1 : 0; }
GANTRY_API int omp_get_cancellation() { return base::settings().cancellation ? 1 : 0; }

GANTRY_API int omp_in_parallel() { return region().active_level > 0 ? 1 : 0; }
GANTRY_API int omp_get_level() { return region().level; }
GANTRY_API int omp_get_active_level() { return region().active_level; }
GANTRY_API int omp_get_supported_active_levels() { return base::kMaxActiveLevels; }
GANTRY_API int omp_get_max_active_levels() { return team::icvs().max_active_levels; }

GANTRY_API void omp_set_max_active_levels(int levels) {
  if (!is_at_least(0, levels, "omp_set_max_active_levels")) return;
  team::icvs().max_active_levels = static_cast<uint8_t>(std::min(levels, base::kMaxActiveLevels));
}

GANTRY_API void omp_set_nested(int is_on) {
  uint8_t& levels = team::icvs().max_active_levels;
  levels = is_on != 0 ? uint8_t{base::kMaxActiveLevels} : std::min<uint8_t>(levels, 1);
}

GANTRY_API int omp_get_nested() {
  return team::icvs().max_active_levels > std::max(region().active_level, 1) ? 1 : 0;
}

GANTRY_API int omp_get_ancestor_thread_num(int level) {
  const team::Member* ancestor = team::ancestor(level);
  return ancestor == nullptr ? -1 : static_cast<int>(ancestor->index);
}

GANTRY_API int omp_get_team_size(int level) {
  const team::Member* ancestor = team::ancestor(level);
  return ancestor == nullptr ? -1 : static_cast<int>(ancestor->team().size());
}

GANTRY_API void omp_set_schedule(omp_sched_t kind, int chunk) {
  const auto code = static_cast<uint32_t>(kind);
  const uint32_t plain = code & ~static_cast<uint32_t>(omp_sched_monotonic);
  if (plain < omp_sched_static || plain > omp_sched_auto) {
    return base::warn("omp_set_schedule is ignored: %#x is not a schedule kind", code);
  }
  base::Icvs& icvs = team::icvs();
  icvs.schedule = static_cast<base::ScheduleKind>(plain);
  icvs.monotonic = plain != code;
  icvs.chunk = plain == omp_sched_auto ? 0 : std::max(chunk, 0);
}

GANTRY_API void omp_get_schedule(omp_sched_t* kind, int* chunk) {
  const base::Icvs& icvs = team::icvs();
  *kind =
      static_cast<omp_sched_t>(static_cast<uint32_t>(icvs.schedule) |
                               (icvs.monotonic ? static_cast<uint32_t>(omp_sched_monotonic) : 0));
  *chunk = icvs.schedule == base::ScheduleKind::kStatic ? icvs.chunk : std::max(icvs.chunk, 1);
}

GANTRY_API int omp_get_num_teams() { return region().group->team_count; }
GANTRY_API int omp_get_team_num() { return region().group->team_number; }

GANTRY_API void omp_set_num_teams(int teams) {
  if (is_at_least(1, teams, "omp_set_num_teams")) defaults().teams = teams;
}

GANTRY_API int omp_get_max_teams() { return defaults().teams; }

GANTRY_API void omp_set_teams_thread_limit(int limit) {
  if (is_at_least(1, limit, "omp_set_teams_thread_limit")) {
    defaults().teams_thread_limit = limit;
  }
}

GANTRY_API int omp_get_teams_thread_limit() { return defaults().teams_thread_limit; }

GANTRY_API int omp_in_final() { return team::current_task().is_final ? 1 : 0; }
GANTRY_API int omp_in_explicit_task() { return team::current_task().parent != nullptr ? 1 : 0; }
GANTRY_API int omp_get_max_task_priority() { return base::settings().max_task_priority; }

GANTRY_API void omp_fulfill_event(omp_event_handle_t event) {
  auto* detached = reinterpret_cast<task::Task*>(event);
  if (detached == nullptr) base::fail("omp_fulfill_event: no detach clause has set this event");
  team::current();
  task::fulfil(*detached);
}

GANTRY_API double omp_get_wtime() { return in_seconds(base::now()); }
GANTRY_API double omp_get_wtick() { return in_seconds(base::clock_tick()); }

}  // namespace gantry::entry
