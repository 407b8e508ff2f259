// Barriers, critical sections, single and masked constructs, reductions and cancellation.
#include <atomic>
#include <cstddef>
#include <cstdint>

#include "abi/export.h"
#include "abi/location.h"
#include "abi/loops.h"
#include "base/lock.h"
#include "entry/host_constructs.h"
#include "entry/mutex_events.h"
#include "events/listener.h"
#include "team/current.h"
#include "team/reduction.h"

namespace gantry::entry {
namespace {

using events::Moment;
using Work = events::Work::Kind;

Wait barrier_kind(const abi::Location* where) {
  if (abi::has_flag(where, abi::kExplicitBarrier)) return Wait::kExplicitBarrier;
  return abi::has_flag(where, abi::kImplicitBarrier) ? Wait::kWorkBarrier : Wait::kRuntimeBarrier;
}

[[gnu::always_inline]] inline void raise_work(Moment moment, Work kind, const abi::Location* where,
                                              events::Caller caller) {
  events::raise(moment, events::Work{.kind = kind, .where = where, .caller = caller});
}

int32_t begin_masked(int32_t filter, const abi::Location* where, events::Caller caller) {
  if (static_cast<int32_t>(team::current().index) != filter) return 0;
  raise_work(Moment::kBegin, Work::kMasked, where, caller);
  return 1;
}

int32_t begin_reduction(void* partial, team::Combiner combine, const events::Reduction& event) {
  return team::begin_reduction(team::current(), partial, combine, event) ? 1 : 0;
}

/// Clang and Flang, which alone give the length of a location's text, put a barrier of their own or
/// the end of the region after each blocking reduction. Tools expect to hear of both.
[[gnu::always_inline]] inline void meet_after_reduction(const abi::Location* where,
                                                        events::Caller caller) {
  const bool is_redundant = where != nullptr && where->text_length != 0 && !events::are_heard();
  if (!is_redundant) barrier(Wait::kRuntimeBarrier, where, caller);
}

}  // namespace

GANTRY_API void __kmpc_barrier(const abi::Location* where, int32_t /*thread*/) {
  barrier(barrier_kind(where), where, GANTRY_CALLER);
}

GANTRY_API void __kmpc_flush(const abi::Location* where) {
  team::current();
  std::atomic_thread_fence(std::memory_order_seq_cst);
  events::raise(events::Flush{.where = where, .caller = GANTRY_CALLER});
}

// The name of a critical section is 32 zeroed bytes, of which the lock takes the first four.
GANTRY_API void __kmpc_critical(const abi::Location* where, int32_t /*thread*/, base::Lock* name) {
  take_lock({.kind = Mutex::kCritical, .mutex = name, .where = where, .caller = GANTRY_CALLER},
            *name);
}

GANTRY_API void __kmpc_critical_with_hint(const abi::Location* where, int32_t /*thread*/,
                                          base::Lock* name, uint32_t hint) {
  take_lock({.kind = Mutex::kCritical,
             .hint = hint,
             .mutex = name,
             .where = where,
             .caller = GANTRY_CALLER},
            *name);
}

GANTRY_API void __kmpc_end_critical(const abi::Location* where, int32_t /*thread*/,
                                    base::Lock* name) {
  release_lock({.step = MutexStep::kReleased,
                .kind = Mutex::kCritical,
                .mutex = name,
                .where = where,
                .caller = GANTRY_CALLER},
               *name);
}

GANTRY_API int32_t __kmpc_master(const abi::Location* where, int32_t /*thread*/) {
  return begin_masked(0, where, GANTRY_CALLER);
}

GANTRY_API void __kmpc_end_master(const abi::Location* where, int32_t /*thread*/) {
  raise_work(Moment::kEnd, Work::kMasked, where, GANTRY_CALLER);
}

GANTRY_API int32_t __kmpc_masked(const abi::Location* where, int32_t /*thread*/, int32_t filter) {
  return begin_masked(filter, where, GANTRY_CALLER);
}

GANTRY_API void __kmpc_end_masked(const abi::Location* where, int32_t /*thread*/) {
  raise_work(Moment::kEnd, Work::kMasked, where, GANTRY_CALLER);
}

GANTRY_API int32_t __kmpc_single(const abi::Location* where, int32_t /*thread*/) {
  team::Member& self = team::current();
  if (self.team().claim_single(self)) {
    raise_work(Moment::kBegin, Work::kSingleExecutor, where, GANTRY_CALLER);
    return 1;
  }
  events::during(events::Work{.kind = Work::kSingleOther, .where = where, .caller = GANTRY_CALLER},
                 [] {});
  return 0;
}

GANTRY_API void __kmpc_end_single(const abi::Location* where, int32_t /*thread*/) {
  raise_work(Moment::kEnd, Work::kSingleExecutor, where, GANTRY_CALLER);
}

GANTRY_API void __kmpc_copyprivate(const abi::Location* where, int32_t /*thread*/, size_t /*size*/,
                                   void* own, void (*copy)(void* to, void* from),
                                   int32_t ran_the_single) {
  team::Team& team = team::current().team();
  if (ran_the_single != 0) team.copyprivate_source = own;
  barrier(Wait::kRuntimeBarrier, where, GANTRY_CALLER);
  // In a cancelled region the thread that was to provide the values may have left.
  if (ran_the_single == 0 && !team.is_cancelled.load()) copy(own, team.copyprivate_source);
  barrier(Wait::kWorkBarrier, where, GANTRY_CALLER);
}

GANTRY_API int32_t __kmpc_reduce_nowait(const abi::Location* where, int32_t /*thread*/,
                                        int32_t /*count*/, size_t /*size*/, void* partial,
                                        team::Combiner combine, void* /*name*/) {
  return begin_reduction(partial, combine, {.where = where, .caller = GANTRY_CALLER});
}

GANTRY_API void __kmpc_end_reduce_nowait(const abi::Location* where, int32_t /*thread*/,
                                         void* /*name*/) {
  team::end_reduction(team::current(), {.where = where, .caller = GANTRY_CALLER});
}

GANTRY_API int32_t __kmpc_reduce(const abi::Location* where, int32_t /*thread*/, int32_t /*count*/,
                                 size_t /*size*/, void* partial, team::Combiner combine,
                                 void* /*name*/) {
  const int32_t folds =
      begin_reduction(partial, combine, {.where = where, .caller = GANTRY_CALLER});
  if (folds == 0) meet_after_reduction(where, GANTRY_CALLER);
  return folds;
}

GANTRY_API void __kmpc_end_reduce(const abi::Location* where, int32_t /*thread*/, void* /*name*/) {
  team::end_reduction(team::current(), {.where = where, .caller = GANTRY_CALLER});
  meet_after_reduction(where, GANTRY_CALLER);
}

// Around the code that combines a team's copy. See compiler/flang/repairs/locked_reductions.cpp.
GANTRY_API void __gantry_begin_combining() {
  begin_reduction(nullptr, nullptr, {.caller = GANTRY_CALLER});
}
GANTRY_API void __gantry_end_combining() {
  team::end_reduction(team::current(), {.caller = GANTRY_CALLER});
}

GANTRY_API int32_t __kmpc_cancel(const abi::Location* where, int32_t /*thread*/, int32_t code) {
  return cancel(static_cast<abi::CancelKind>(code), where, GANTRY_CALLER) ? 1 : 0;
}

GANTRY_API int32_t __kmpc_cancellationpoint(const abi::Location* where, int32_t /*thread*/,
                                            int32_t code) {
  return detect_cancellation(static_cast<abi::CancelKind>(code), where, GANTRY_CALLER) ? 1 : 0;
}

GANTRY_API int32_t __kmpc_cancel_barrier(const abi::Location* where, int32_t /*thread*/) {
  barrier(barrier_kind(where), where, GANTRY_CALLER);
  return detect_cancellation(abi::CancelKind::kParallel, where, GANTRY_CALLER) ? 1 : 0;
}

}  // namespace gantry::entry
