#include "team/parallel.h"

#include <algorithm>
#include <utility>

#include "base/diagnostics.h"
#include "base/invariant.h"
#include "base/settings.h"
#include "base/stack.h"
#include "base/topology.h"
#include "events/listener.h"
#include "team/binding.h"
#include "team/clause_limits.h"
#include "team/current.h"
#include "team/league.h"
#include "team/thread.h"

namespace gantry::team {
namespace {

using events::Invoker;

/// The threads that a contention group may still add under its thread limit, held for one region.
class ThreadPermit {
 public:
  ThreadPermit(ContentionGroup& group, int limit, int wanted) : granted_(wanted) {
    if (limit == base::kNoThreadLimit || wanted == 1) return;
    int extra = group.extra_threads.load();
    do {
      granted_ = std::clamp(limit - extra, 1, wanted);
    } while (!group.extra_threads.compare_exchange_weak(extra, extra + granted_ - 1));
    group_ = &group;
  }

  ThreadPermit(const ThreadPermit&) = delete;
  ThreadPermit& operator=(const ThreadPermit&) = delete;

  ~ThreadPermit() {
    if (group_ != nullptr) group_->extra_threads.fetch_sub(granted_ - 1);
  }

  uint32_t granted() const { return granted_; }

 private:
  ContentionGroup* group_ = nullptr;
  int granted_;
};

/// The processors left for each thread of the enclosing teams.
int fair_share(const Member& self) {
  uint32_t share = base::default_thread_count();
  for (const Member* at = &self; at != nullptr; at = at->team().region().parent) {
    share /= at->team().size();
  }
  return std::max(static_cast<int>(share), 1);
}

int threads_wanted(const Member& self, const base::Icvs& icvs, const Clauses& clauses) {
  check_limit(Limited::kThreads, clauses.threads);
  if (self.team().region().active_level >= icvs.max_active_levels) return 1;
  const int asked =
      std::min(clauses.threads > 0 ? clauses.threads : icvs.threads, base::kMaxThreads);
  const bool may_trim = icvs.dynamic && clauses.shortfall == Severity::kNone;
  return may_trim ? std::min(asked, fair_share(self)) : asked;
}

void check_strict(const Clauses& clauses, uint32_t threads, const abi::Location* where) {
  if (clauses.shortfall == Severity::kNone || std::cmp_equal(threads, clauses.threads)) return;
  const std::string text =
      base::format("%snum_threads(strict: %d) cannot be met, as only %u threads are to be had%s%s",
                   abi::message_prefix(where).c_str(), clauses.threads, threads,
                   clauses.shortfall_message != nullptr ? ": " : "",
                   clauses.shortfall_message != nullptr ? clauses.shortfall_message : "");
  if (clauses.shortfall == Severity::kFatal) base::fail("%s", text.c_str());
  base::warn("%s", text.c_str());
}

/// Steps to the next level of the OMP_NUM_THREADS and OMP_PROC_BIND lists.
void advance_lists(base::Icvs& icvs, const std::vector<int>& threads) {
  const std::vector<base::Binding>& bindings = base::settings().binding_list;
  const size_t next = icvs.list_position + size_t{1};
  if (next >= std::max(threads.size(), bindings.size())) return;
  if (next < threads.size()) icvs.threads = threads[next];
  if (next < bindings.size()) icvs.binding = bindings[next];
  if (next <= UINT8_MAX) ++icvs.list_position;
}

/// An inactive region inside `self`'s.
Region nested_region(const Member& self, base::Binding clause) {
  const Region& outer = self.team().region();
  if (outer.level >= base::kDeepNesting) base::require_stack_to_nest("regions", outer.level);
  const base::Icvs& icvs = task::running.task->icvs;
  const bool clause_applies =
      icvs.binding != base::Binding::kFalse && clause != base::Binding::kFalse;
  Region region{.icvs = icvs,
                .parent = &self,
                .group = outer.group,
                .level = outer.level + 1,
                .active_level = outer.active_level,
                .origin = self.placement,
                .binding = clause_applies ? clause : icvs.binding};
  advance_lists(region.icvs, outer.group->defaults->thread_list);
  return region;
}

/// `body` is null if the program runs the region's code itself.
events::ImplicitTask implicit_task_event(Member& self, const Body* body, void* frame) {
  return {.kind = events::ImplicitTask::Kind::kImplicit,
          .index = self.index,
          .count = self.team().size(),
          .region = &self.team().tool,
          .task = &self.implicit_task.tool,
          .call = {.function = body != nullptr ? body->code() : nullptr,
                   .frame = frame,
                   .invoker = body != nullptr ? Invoker::kRuntime : Invoker::kProgram}};
}

[[gnu::cold, gnu::noinline]] void run_implicit_task_for_tool(Member& self) {
  const Body body = self.team().body();
  const events::Scope task_scope(implicit_task_event(self, &body, __builtin_frame_address(0)));
  call_body(body);
  const events::Scope barrier_scope(events::Wait{.kind = events::Wait::Kind::kRegionBarrier});
  self.team().meet_at_end(self);
}

/// One thread's part in a region of a crew's team, up to and including `finish`.
template <class Finish>
void take_part(Member& self, Finish finish) {
  Team& team = self.team();
  team.enter(self);
  take_place(self);
  if (team.region().league_teams > 0) {
    run_share_of_league(self);
  } else if (events::are_heard()) {
    run_implicit_task_for_tool(self);
  } else {
    call_body(team.body());
  }
  finish();
  Team::leave(self);
}

void begin_lone_region(const Region& region, const Origin& origin, const Body* body, void* frame) {
  Team& team = Thread::self().push_lone_team();
  Member& self = team.member(0);
  team.set_region(region);
  team.lone_code = body != nullptr ? body->code() : origin.caller.code;
  events::raise(events::Moment::kBegin,
                events::Parallel{.kind = events::Parallel::Kind::kTeam,
                                 .invoker = body != nullptr ? Invoker::kRuntime : Invoker::kProgram,
                                 .requested = origin.requested,
                                 .region = &team.tool,
                                 .where = origin.where,
                                 .caller = origin.caller});
  team.enter(self);
  take_place(self);
  events::raise(events::Moment::kBegin, implicit_task_event(self, body, frame));
}

void end_lone_region(Invoker invoker) {
  Member& self = current();
  Team& team = self.team();
  GANTRY_ASSERT(team.size() == 1, "a serial region ends in a team of several threads");
  GANTRY_ASSERT(task::running.task == &self.implicit_task, "a region ends inside a task");
  events::during(events::Wait{.kind = events::Wait::Kind::kRegionBarrier}, [&] { team.join(); });
  if (team.is_cancelled.load()) team.is_cancelled.store(false);
  events::raise(events::Moment::kEnd,
                events::ImplicitTask{.kind = events::ImplicitTask::Kind::kImplicit});
  Team::leave(self);
  events::raise(events::Moment::kEnd, events::Parallel{.kind = events::Parallel::Kind::kTeam,
                                                       .invoker = invoker,
                                                       .region = &team.tool});
  Thread::self().pop_lone_team();
}

events::Parallel parallel_event(Team& team, const Origin& origin, Invoker invoker) {
  using Kind = events::Parallel::Kind;
  return {.kind = team.region().league_teams > 0 ? Kind::kLeague : Kind::kTeam,
          .invoker = invoker,
          .requested = origin.requested,
          .region = &team.tool,
          .where = origin.where,
          .caller = origin.caller};
}

Origin origin_of(const Clauses& clauses, const base::Icvs& icvs, const abi::Location* where,
                 events::Caller caller) {
  return {.requested = static_cast<uint32_t>(clauses.threads > 0 ? clauses.threads : icvs.threads),
          .where = where,
          .caller = caller};
}

/// What the leader keeps from begin_parallel() to end_parallel().
struct OpenRegion {
  ThreadPermit permit;
  Crew& crew;
  OpenRegion* outer;
};
constinit thread_local OpenRegion* open_region = nullptr;

}  // namespace

void call_body(const Body& body) {
  int32_t thread = task::thread_number;
  auto index = static_cast<int32_t>(task::running.seat->index);
  base::call(body.function, &thread, &index, body.arguments);
}

void serve(Member& self) {
  if (events::are_synchronous) events::is_muted = self.team().is_muted;
  self.team().adopt_float_control();
  take_part(self, [&] { self.team().await_fork(self); });
}

bool run_on_crew(const Region& region, const Body& body, uint32_t threads,
                 base::FunctionRef<void(uint32_t)> sized, const Origin& origin) {
  Thread& thread = Thread::self();
  Crew& crew = thread.push_crew();
  Team* team = crew.muster(threads);
  if (team != nullptr) {
    sized(team->size());
    GANTRY_ASSERT(team->size() <= threads, "a team is larger than its permit");
    team->set_region(region);
    {
      const events::Scope scope(parallel_event(*team, origin, Invoker::kRuntime));
      team->set_body(body);
      crew.start();
      take_part(team->member(0), [&] { team->join(); });
    }
    // Its threads no longer agree on which loop or single construct comes next.
    if (team->is_cancelled.load()) crew.disband();
  }
  thread.pop_crew();
  return team != nullptr;
}

void run_parallel(const Body& body, const abi::Location* where, events::Caller caller) {
  const Member& self = current();
  const base::Icvs& icvs = task::running.task->icvs;
  const Clauses clauses = std::exchange(Thread::self().clauses, {});
  Region region = nested_region(self, clauses.binding);
  const Origin origin = origin_of(clauses, icvs, where, caller);
  const ThreadPermit permit(*region.group, icvs.thread_limit, threads_wanted(self, icvs, clauses));
  if (permit.granted() > 1) {
    ++region.active_level;
    const auto sized = [&](uint32_t threads) { check_strict(clauses, threads, where); };
    if (run_on_crew(region, body, permit.granted(), sized, origin)) return;
    --region.active_level;
  }
  check_strict(clauses, 1, where);
  begin_lone_region(region, origin, &body, __builtin_frame_address(0));
  call_body(body);
  end_lone_region(Invoker::kRuntime);
}

bool would_run_alone() {
  const base::Icvs& icvs = task::running.task->icvs;
  return !events::are_heard() &&
         std::min(threads_wanted(current(), icvs, {}), icvs.thread_limit) == 1;
}

void begin_serial(const abi::Location* where, events::Caller caller) {
  const Member& self = current();
  const Clauses clauses = std::exchange(Thread::self().clauses, {});
  begin_lone_region(nested_region(self, clauses.binding),
                    {.requested = 1, .where = where, .caller = caller}, nullptr, caller.frame);
}

void end_serial() { end_lone_region(Invoker::kProgram); }

void begin_parallel(const Body& body, events::Caller caller) {
  const Member& self = current();
  const base::Icvs& icvs = task::running.task->icvs;
  const Clauses clauses = std::exchange(Thread::self().clauses, {});
  Region region = nested_region(self, clauses.binding);
  const Origin origin = origin_of(clauses, icvs, nullptr, caller);
  open_region = new OpenRegion{
      .permit = {*region.group, icvs.thread_limit, threads_wanted(self, icvs, clauses)},
      .crew = Thread::self().push_crew(),
      .outer = open_region};
  const uint32_t threads = open_region->permit.granted();
  Team* team = threads > 1 ? open_region->crew.muster(threads) : nullptr;
  if (team == nullptr) return begin_lone_region(region, origin, nullptr, caller.frame);

  ++region.active_level;
  team->set_region(region);
  events::raise(events::Moment::kBegin, parallel_event(*team, origin, Invoker::kProgram));
  team->set_body(body);
  open_region->crew.start();
  Member& leader = team->member(0);
  team->enter(leader);
  take_place(leader);
  events::raise(events::Moment::kBegin, implicit_task_event(leader, nullptr, caller.frame));
}

void end_parallel() {
  Member& leader = current();
  GANTRY_ASSERT(open_region != nullptr && leader.index == 0,
                "a region is ended by a thread that did not begin it");
  Team& team = leader.team();
  if (team.size() == 1) {
    end_lone_region(Invoker::kProgram);
  } else {
    if (events::are_heard()) {
      events::during(events::Wait{.kind = events::Wait::Kind::kRegionBarrier},
                     [&] { team.meet_at_end(leader); });
      events::raise(events::Moment::kEnd, implicit_task_event(leader, nullptr, nullptr));
    }
    team.join();
    Team::leave(leader);
    events::raise(events::Moment::kEnd, parallel_event(team, {}, Invoker::kProgram));
    if (team.is_cancelled.load()) open_region->crew.disband();
  }
  Thread::self().pop_crew();
  delete std::exchange(open_region, open_region->outer);
}

}  // namespace gantry::team
