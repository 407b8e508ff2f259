// Worksharing loops, sections, distribute, ordered and doacross.
#include "abi/loops.h"

#include <algorithm>
#include <cstdint>
#include <type_traits>

#include "abi/export.h"
#include "abi/location.h"
#include "entry/host_constructs.h"
#include "entry/mutex_events.h"
#include "events/listener.h"
#include "team/current.h"
#include "team/partition.h"

namespace gantry::entry {
namespace {

using team::Dealing;
using team::Space;

template <class T>
using Signed = std::make_signed_t<T>;

/// Where the compiled loop wants its bounds.
template <class T>
struct Bounds {
  int32_t* has_last;
  T* lower;
  T* upper;
  Signed<T>* stride;

  Space space(Signed<T> step) const {
    // Flang passes one less than the count of iterations, also if that is zero.
    const bool is_empty =
        std::is_unsigned_v<T> && *lower == 0 && *upper == std::numeric_limits<T>::max();
    return is_empty ? Space::between<T>(1, 0, step) : Space::between<T>(*lower, *upper, step);
  }

  void set(const team::StaticShare<T>& share) const {
    if (has_last != nullptr) *has_last = share.has_last ? 1 : 0;
    *lower = share.lower;
    *upper = share.upper;
    if (stride != nullptr) *stride = share.stride;
  }
};

using LoopKind = events::Loop::Kind;

[[gnu::cold]] void report_loop(LoopKind schedule, const abi::Location* where, uint64_t count,
                               events::Caller caller) {
  LoopKind kind = schedule;
  if (abi::has_flag(where, abi::kSectionsWork)) kind = LoopKind::kSections;
  if (abi::has_flag(where, abi::kDistributeWork)) kind = LoopKind::kDistribute;
  events::raise(events::Moment::kBegin,
                events::Loop{.kind = kind, .count = count, .where = where, .caller = caller});
}

/// The compiled code works out a thread's later chunks by itself.
[[gnu::cold]] void report_first_chunk(const Space& whole, const Space& chunk,
                                      events::Caller caller) {
  if (chunk.count == 0) return;
  const auto distance = static_cast<int64_t>(chunk.first - whole.first);
  const auto first = static_cast<uint64_t>(distance / static_cast<int64_t>(whole.step));
  if (first >= whole.count) return;
  events::raise(events::Dispatch{
      .iterations = {.first = chunk.first, .count = std::min(chunk.count, whole.count - first)},
      .caller = caller});
}

[[gnu::always_inline]] inline void report_end(const abi::Location* where, events::Caller caller) {
  events::raise(events::Moment::kEnd, events::Loop{.where = where, .caller = caller});
}

Dealing dealing_of(abi::Schedule schedule, int64_t chunk) {
  const auto size = static_cast<uint64_t>(std::max<int64_t>(chunk, 1));
  if (schedule == abi::Schedule::kStaticChunked || schedule == abi::Schedule::kDistributeChunked) {
    return {.kind = Dealing::Kind::kRoundRobin, .chunk = size};
  }
  if (schedule == abi::Schedule::kStaticSimd) {
    return {.kind = Dealing::Kind::kAlignedBlocks, .chunk = size};
  }
  return {};
}

template <class T>
team::StaticShare<T> share_of_team(const Space& space, Dealing dealing) {
  const team::ContentionGroup& group = *team::current().team().region().group;
  return team::static_share<T>(space, dealing, group.team_count, group.team_number);
}

template <class T>
team::StaticShare<T> share_of_thread(const Space& space, Dealing dealing) {
  const team::Member& self = team::current();
  return team::static_share<T>(space, dealing, self.team().size(), self.index);
}

template <class T>
void begin_static(const abi::Location* where, int32_t code, Bounds<T> bounds, Signed<T> step,
                  Signed<T> chunk, events::Caller caller) {
  const abi::Schedule schedule = abi::decode_schedule(code).kind;
  const bool among_teams =
      schedule == abi::Schedule::kDistribute || schedule == abi::Schedule::kDistributeChunked;
  const Space space = bounds.space(step);
  const Dealing dealing = dealing_of(schedule, chunk);
  bounds.set(among_teams ? share_of_team<T>(space, dealing) : share_of_thread<T>(space, dealing));
  if (!events::are_heard()) return;
  report_loop(LoopKind::kStatic, where, space.count, caller);
  report_first_chunk(space, bounds.space(step), caller);
}

/// Distribute and a static loop in one call.
template <class T>
void begin_distributed_static(const abi::Location* where, int32_t code, Bounds<T> bounds,
                              T* team_upper, Signed<T> step, Signed<T> chunk,
                              events::Caller caller) {
  const team::StaticShare<T> of_team = share_of_team<T>(bounds.space(step), {});
  *team_upper = of_team.upper;
  bounds.set(of_team);
  begin_static(where, code, bounds, step, chunk, caller);
  if (bounds.has_last != nullptr && !of_team.has_last) *bounds.has_last = 0;
}

void begin_dispatch(const abi::Location* where, int32_t code, const Space& space, int64_t chunk,
                    events::Caller caller) {
  team::Member& self = team::current();
  const team::Schedule schedule =
      team::resolve_schedule(abi::decode_schedule(code), chunk, team::icvs());
  self.loop.begin(self, space, schedule);
  if (events::are_heard()) report_loop(kind_for_tool(schedule.kind), where, space.count, caller);
}

/// Distribute and a dispatched loop in one call.
template <class T>
void begin_distributed_dispatch(const abi::Location* where, int32_t code, int32_t* team_has_last,
                                const Space& space, int64_t chunk, events::Caller caller) {
  const team::StaticShare<T> share = share_of_team<T>(space, {});
  if (team_has_last != nullptr) *team_has_last = share.has_last ? 1 : 0;
  const auto step = static_cast<Signed<T>>(space.step);
  begin_dispatch(where, code, Space::between<T>(share.lower, share.upper, step), chunk, caller);
}

template <class T>
[[gnu::always_inline]] inline int32_t next_chunk(const abi::Location* where, Bounds<T> bounds,
                                                 events::Caller caller) {
  team::Member& self = team::current();
  const team::Chunk chunk = self.loop.next(self);
  const Space& space = self.loop.space();
  if (chunk.count == 0) {
    report_end(where, caller);
    return 0;
  }
  bounds.set({.lower = static_cast<T>(space.value(chunk.begin)),
              .upper = static_cast<T>(space.value(chunk.end() - 1)),
              .stride = static_cast<Signed<T>>(space.step),
              .has_last = chunk.end() == space.count});
  events::raise(events::Dispatch{
      .iterations = {.first = space.value(chunk.begin), .count = chunk.count}, .caller = caller});
  return 1;
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type.
#define GANTRY_LOOP_ENTRY_POINTS(suffix, T)                                                        \
  GANTRY_API void __kmpc_for_static_init_##suffix(                                                 \
      const abi::Location* where, int32_t /*thread*/, int32_t schedule, int32_t* has_last,         \
      T* lower, T* upper, Signed<T>* stride, Signed<T> step, Signed<T> chunk) {                    \
    begin_static<T>(where, schedule, {has_last, lower, upper, stride}, step, chunk,                \
                    GANTRY_CALLER);                                                                \
  }                                                                                                \
  GANTRY_API void __kmpc_dist_for_static_init_##suffix(                                            \
      const abi::Location* where, int32_t /*thread*/, int32_t schedule, int32_t* has_last,         \
      T* lower, T* upper, T* team_upper, Signed<T>* stride, Signed<T> step, Signed<T> chunk) {     \
    begin_distributed_static<T>(where, schedule, {has_last, lower, upper, stride}, team_upper,     \
                                step, chunk, GANTRY_CALLER);                                       \
  }                                                                                                \
  GANTRY_API void __kmpc_team_static_init_##suffix(                                                \
      const abi::Location* /*where*/, int32_t /*thread*/, int32_t* has_last, T* lower, T* upper,   \
      Signed<T>* stride, Signed<T> step, Signed<T> chunk) {                                        \
    const Bounds<T> bounds{has_last, lower, upper, stride};                                        \
    bounds.set(share_of_team<T>(bounds.space(step),                                                \
                                dealing_of(abi::Schedule::kDistributeChunked, chunk)));            \
  }                                                                                                \
  GANTRY_API void __kmpc_dispatch_init_##suffix(const abi::Location* where, int32_t /*thread*/,    \
                                                int32_t schedule, T lower, T upper,                \
                                                Signed<T> step, Signed<T> chunk) {                 \
    begin_dispatch(where, schedule, Space::between<T>(lower, upper, step), chunk, GANTRY_CALLER);  \
  }                                                                                                \
  GANTRY_API void __kmpc_dist_dispatch_init_##suffix(                                              \
      const abi::Location* where, int32_t /*thread*/, int32_t schedule, int32_t* has_last,         \
      T lower, T upper, Signed<T> step, Signed<T> chunk) {                                         \
    begin_distributed_dispatch<T>(where, schedule, has_last,                                       \
                                  Space::between<T>(lower, upper, step), chunk, GANTRY_CALLER);    \
  }                                                                                                \
  GANTRY_API int32_t __kmpc_dispatch_next_##suffix(const abi::Location* where, int32_t /*thread*/, \
                                                   int32_t* has_last, T* lower, T* upper,          \
                                                   Signed<T>* stride) {                            \
    return next_chunk<T>(where, {has_last, lower, upper, stride}, GANTRY_CALLER);                  \
  }                                                                                                \
  GANTRY_API void __kmpc_dispatch_fini_##suffix(const abi::Location* /*where*/,                    \
                                                int32_t /*thread*/) {                              \
    team::current().loop.end_iteration();                                                          \
  }
// NOLINTEND(bugprone-macro-parentheses)

GANTRY_LOOP_ENTRY_POINTS(4, int32_t)
GANTRY_LOOP_ENTRY_POINTS(4u, uint32_t)
GANTRY_LOOP_ENTRY_POINTS(8, int64_t)
GANTRY_LOOP_ENTRY_POINTS(8u, uint64_t)

GANTRY_API void __kmpc_for_static_fini(const abi::Location* where, int32_t /*thread*/) {
  report_end(where, GANTRY_CALLER);
}

GANTRY_API void __kmpc_dispatch_deinit(const abi::Location* where, int32_t /*thread*/) {
  team::Member& self = team::current();
  self.loop.leave(self);
  report_end(where, GANTRY_CALLER);
}

GANTRY_API void __kmpc_ordered(const abi::Location* where, int32_t /*thread*/) {
  team::Member& self = team::current();
  const events::Scope scope(events::MutexWait{.kind = Mutex::kOrdered,
                                              .mutex = self.loop.identity(),
                                              .where = where,
                                              .caller = GANTRY_CALLER});
  self.loop.begin_ordered(self);
}

GANTRY_API void __kmpc_end_ordered(const abi::Location* where, int32_t /*thread*/) {
  team::Member& self = team::current();
  self.loop.end_ordered(self);
  events::raise(events::MutexChange{.step = MutexStep::kReleased,
                                    .kind = Mutex::kOrdered,
                                    .mutex = self.loop.identity(),
                                    .where = where,
                                    .caller = GANTRY_CALLER});
}

GANTRY_API void __kmpc_doacross_init(const abi::Location* /*where*/, int32_t /*thread*/,
                                     int32_t count, const abi::LoopDimension* dimensions) {
  team::Member& self = team::current();
  self.doacross.begin(self, dimensions, count);
}

GANTRY_API void __kmpc_doacross_wait(const abi::Location* where, int32_t /*thread*/,
                                     const int64_t* iteration) {
  team::Member& self = team::current();
  self.doacross.wait(self, iteration);
  events::raise(events::Doacross{.kind = events::Doacross::Kind::kSink,
                                 .iteration = {iteration, self.doacross.rank()},
                                 .where = where});
}

GANTRY_API void __kmpc_doacross_post(const abi::Location* where, int32_t /*thread*/,
                                     const int64_t* iteration) {
  team::Member& self = team::current();
  events::raise(events::Doacross{.kind = events::Doacross::Kind::kSource,
                                 .iteration = {iteration, self.doacross.rank()},
                                 .where = where});
  self.doacross.post(self, iteration);
}

GANTRY_API void __kmpc_doacross_fini(const abi::Location* /*where*/, int32_t /*thread*/) {
  team::current().doacross.end();
}

}  // namespace gantry::entry
