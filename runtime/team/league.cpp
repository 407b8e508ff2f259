#include "team/league.h"

#include <algorithm>
#include <utility>

#include "events/listener.h"
#include "team/clause_limits.h"
#include "team/current.h"
#include "team/league_size.h"
#include "team/parallel.h"
#include "team/thread.h"

namespace gantry::team {
namespace {

int first_set(int preferred, int otherwise) { return preferred > 0 ? preferred : otherwise; }

/// Who an initial thread is.
struct Identity {
  const DeviceDefaults* defaults;
  size_t dynamic_shared_bytes;
  uint64_t trip_count = 0;
  int thread_limit = 0;  ///< From a clause, if not 0.
  int team_number = 0;
  int team_count = 1;
  base::Lock* league_lock = nullptr;

  // For tools.
  const void* code = nullptr;
  events::RegionRecord* league = nullptr;
  uint32_t* granted_teams = nullptr;
  Member* meets_as = nullptr;  ///< In the league, if its teams end together.
};

template <class Code>
void run_initial(const Identity& identity, const base::Icvs& icvs, Placement placement, Code code) {
  Thread& thread = Thread::self();
  Team& team = thread.push_lone_team();
  Member& self = team.member(0);
  ContentionGroup& group = team.own_group;
  base::write_if_changed(group.defaults, identity.defaults);
  group.dynamic_shared.resize(identity.dynamic_shared_bytes);
  base::write_if_changed(group.trip_count, identity.trip_count);
  base::write_if_changed(group.team_number, identity.team_number);
  base::write_if_changed(group.team_count, identity.team_count);
  base::write_if_changed(group.league_lock, identity.league_lock);
  base::write_if_changed(group.granted_teams, identity.granted_teams);
  team.set_region({.icvs = icvs, .group = &group, .origin = placement});
  base::write_if_changed(team.lone_code, identity.code);
  team.enter(self);
  if (identity.thread_limit > 0)
    self.implicit_task.icvs.thread_limit = std::min(icvs.thread_limit, identity.thread_limit);
  {
    const events::Scope scope(events::ImplicitTask{
        .kind = events::ImplicitTask::Kind::kInitial,
        .index = static_cast<uint32_t>(identity.team_number),
        .count = static_cast<uint32_t>(identity.team_count),
        .region = identity.league,
        .task = &self.implicit_task.tool,
        .call = {.function = identity.code, .frame = __builtin_frame_address(0)}});
    code();
    events::during(
        events::Wait{.kind = identity.league != nullptr ? events::Wait::Kind::kTeamsBarrier
                                                        : events::Wait::Kind::kRegionBarrier},
        [&] {
          team.join();
          if (identity.meets_as != nullptr)
            identity.meets_as->team().meet_as_league(*identity.meets_as);
        });
  }
  Team::leave(self);
  thread.pop_lone_team();
}

/// Teams never wait for each other, so a thread may run several, one after the other.
void run_team(const Region& league, events::RegionRecord& record, const Body& body, int number,
              Placement placement, base::Lock* lock, Member* meets_as = nullptr) {
  const Identity identity{.defaults = league.group->defaults,
                          .dynamic_shared_bytes = league.group->dynamic_shared.size(),
                          .team_number = number,
                          .team_count = league.league_teams,
                          .league_lock = lock,
                          .code = body.code(),
                          .league = &record,
                          .meets_as = meets_as};
  run_initial(identity, league.icvs, placement, [&] { call_body(body); });
}

/// Score-P takes the end of a league for a real barrier, and each team for a thread.
bool must_end_together() { return events::are_heard() && events::are_synchronous; }

int league_size(const Clauses& clauses, const ContentionGroup& group, const Body& body) {
  const int processors = group.defaults->icvs.threads;
  if (clauses.least_teams > 0)
    return std::max(clauses.least_teams, std::min(processors, clauses.teams));
  const int asked = first_set(clauses.teams, group.defaults->teams);
  return asked > 0 ? asked : choose_league_size(body.function, group.trip_count, processors);
}

}  // namespace

void run_league(const Body& body, const abi::Location* where, events::Caller caller) {
  const Member& self = current();
  const Clauses clauses = std::exchange(Thread::self().clauses, {});
  check_limit(Limited::kTeams, clauses.teams);
  check_limit(Limited::kThreadLimit, clauses.thread_limit);
  const DeviceDefaults& defaults = *self.team().region().group->defaults;
  const int processors = defaults.icvs.threads;
  const int teams = league_size(clauses, *self.team().region().group, body);
  constexpr int kMostForTool = 256;
  const int threads =
      std::min(teams, must_end_together() ? std::max(processors, kMostForTool) : processors);

  Region league{.icvs = task::running.task->icvs,
                .group = self.team().region().group,
                .league_teams = teams,
                .origin = self.placement};
  base::Icvs& icvs = league.icvs;
  icvs.thread_limit =
      first_set(clauses.thread_limit, first_set(defaults.teams_thread_limit, icvs.thread_limit));
  // The teams share out the processors, unless the program has called omp_set_num_threads.
  if (icvs.threads == processors) icvs.threads = std::max(processors / threads, 1);
  if (icvs.binding != base::Binding::kFalse) league.binding = base::Binding::kSpread;

  if (league.group->granted_teams != nullptr) *league.group->granted_teams = teams;
  const Origin origin{.requested = static_cast<uint32_t>(teams), .where = where, .caller = caller};
  if (threads > 1 && run_on_crew(league, body, threads, [](uint32_t /*size*/) {}, origin)) return;
  events::RegionRecord record;
  const events::Scope scope(events::Parallel{.kind = events::Parallel::Kind::kLeague,
                                             .requested = origin.requested,
                                             .region = &record,
                                             .where = where,
                                             .caller = caller});
  for (int number = 0; number < teams; ++number)
    run_team(league, record, body, number, self.placement, nullptr);
}

void run_share_of_league(Member& self) {
  Team& team = self.team();
  const Region& league = team.region();
  const Body body = team.body();
  const auto run = [&](uint64_t number, Member* meets_as = nullptr) {
    run_team(league, team.tool, body, static_cast<int>(number), self.placement,
             &team.reduction_lock(), meets_as);
  };
  if (std::cmp_equal(league.league_teams, team.size()))
    return run(self.index, must_end_together() ? &self : nullptr);

  const base::Nanoseconds start = base::now();
  int teams_run = 0;
  self.loop.begin(
      self, {.count = static_cast<uint64_t>(league.league_teams)},
      {.kind = base::ScheduleKind::kDynamic, .chunk = 1, .monotonic = false, .ordered = false});
  for (Chunk one = self.loop.next(self); one.count != 0; one = self.loop.next(self), ++teams_run)
    run(one.begin);
  note_league_share(body.function, teams_run, base::now() - start);
}

void run_outside_team(base::FunctionRef<void()> region) {
  if (current().team().region().level == 0) {
    // What the region sets is its own.
    const base::Icvs outside = icvs();
    region();
    icvs() = outside;
    return;
  }
  const bool was_muted = std::exchange(events::is_muted, events::are_synchronous);
  // An initial thread could start a whole team, and so could each of its neighbours.
  base::Icvs icvs = task::running.task->icvs;
  icvs.max_active_levels -=
      std::min<int>(icvs.max_active_levels, current().team().region().active_level);
  run_initial({.defaults = current().team().region().group->defaults}, icvs, current().placement,
              region);
  events::is_muted = was_muted;
}

void run_as_initial_thread(const KernelShape& shape, base::FunctionRef<void()> kernel) {
  const Placement encountering = current().placement;
  const DeviceDefaults& defaults = defaults_of(shape.device);
  const bool was_muted = std::exchange(events::is_muted, events::are_synchronous);
  run_initial({.defaults = &defaults,
               .dynamic_shared_bytes = shape.dynamic_shared_bytes,
               .trip_count = shape.trip_count,
               .thread_limit = shape.thread_limit,
               .code = shape.code,
               .granted_teams = shape.granted_teams},
              defaults.icvs, encountering, kernel);
  events::is_muted = was_muted;
}

}  // namespace gantry::team
