// Loops whose iterations are dealt out in advance: `distribute`, and `for` with a static schedule.
#include "abi/ident.h"
#include "abi/loops.h"
#include "share.h"
#include "worksharing.h"

namespace gantry::device {
namespace {

using abi::Location;
using abi::Schedule;

template <class T>
using Signed = __make_signed(T);
template <class T>
using Unsigned = __make_unsigned(T);

/// Where the compiled loop has its bounds.
template <class T>
struct Bounds {
  int32_t* has_last;
  T* lower;
  T* upper;
  Signed<T>* stride;

  Range<T> range() const { return {*lower, *upper}; }

  void set(const Share<T>& share) const {
    *has_last = share.has_last ? 1 : 0;
    *lower = share.lower;
    *upper = share.upper;
    *stride = static_cast<Signed<T>>(share.stride);
  }
};

template <class T>
[[gnu::always_inline]] inline Share<T> share_of_team(Range<T> range, Schedule schedule,
                                                     Signed<T> chunk) {
  const uint32_t teams = gpu::block_count();
  if (schedule == Schedule::kDistribute) return range.block(teams, gpu::block_id());
  const Unsigned<T> size = max<Signed<T>>(chunk, 1);
  // Clang's own choice is one iteration for each thread, and it reduces across the block after
  // every chunk. With one long chunk each, teams do that once.
  if (schedule == Schedule::kDistributeByDefault && team::slot_bytes > 0) {
    return range.aligned_block(size, teams, gpu::block_id());
  }
  return range.chunks(size, teams, gpu::block_id());
}

// In an SPMD kernel Clang gives each thread its own copy of the team's lastprivate variables, and
// every thread that is told it has the last iteration copies its own out. So only one is told, and
// the loop inside makes sure that it does get that iteration.
template <class T>
[[gnu::always_inline]] inline void begin_distribute(Bounds<T> bounds, Schedule schedule,
                                                    Signed<T> chunk) {
  const Range<T> range = bounds.range();
  Share<T> share = share_of_team(range, schedule, chunk);
  if (!__gantry_is_lean() && team::mode == Mode::kSpmd && share.has_last) {
    // The one that gets it by default.
    const uint32_t thread =
        Range<T>{share.lower, range.upper}.last() % share.stride % gpu::block_size();
    team::last_thread = thread;
    share.has_last = gpu::thread_id() == thread;
  }
  bounds.set(share);
}

template <class T>
[[gnu::always_inline]] inline Share<T> share_of_thread(Range<T> range, Schedule schedule,
                                                       Signed<T> chunk) {
  if (range.upper < range.lower) return range.nothing();
  if (team::is_plain() && schedule == Schedule::kStaticChunked && chunk == 1) {
    return range.single_steps(gpu::block_size(), gpu::thread_id());
  }
  const Sharers sharers = current_sharers();
  if (sharers.index >= sharers.count) return range.nothing();
  const Unsigned<T> size = max<Signed<T>>(chunk, 1);
  const Unsigned<T> last = range.last();
  const auto renumber = [&](Unsigned<T> owner) {
    return must_hand_over_last(sharers) ? index_for_last(sharers, owner) : sharers.index;
  };
  if (schedule == Schedule::kStaticChunked) {
    return range.chunks(size, sharers.count, renumber(last / size % sharers.count));
  }
  if (schedule == Schedule::kStaticSimd) {
    const Unsigned<T> owner = last / size / (last / size / sharers.count + 1);
    return range.aligned_block(size, sharers.count, renumber(owner));
  }
  return range.block(sharers.count, renumber(min<Unsigned<T>>(last, sharers.count - 1)));
}

/// A `distribute` and the loop inside it as one.
template <class T>
[[gnu::always_inline]] inline Share<T> share_in_league(Range<T> range, Signed<T> chunk) {
  const Sharers sharers = current_sharers();
  const uint32_t teams = min(gpu::block_count(), UINT32_MAX / kMostThreads);
  if (range.upper < range.lower || gpu::block_id() >= teams) return range.nothing();
  return range.chunks(max<Signed<T>>(chunk, 1), teams * sharers.count,
                      gpu::block_id() * sharers.count + sharers.index);
}

template <class T>
[[gnu::always_inline]] inline void begin_static(int32_t code, Bounds<T> bounds, Signed<T> chunk) {
  const Schedule schedule = abi::decode_schedule(code).kind;
  if (schedule == Schedule::kDistribute || schedule == Schedule::kDistributeChunked ||
      schedule == Schedule::kDistributeByDefault) {
    return begin_distribute(bounds, schedule, chunk);
  }
  bounds.set(schedule == Schedule::kLeagueChunked
                 ? share_in_league(bounds.range(), chunk)
                 : share_of_thread(bounds.range(), schedule, chunk));
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type.
#define GANTRY_STATIC_INIT(name, T)                                                       \
  GANTRY_API [[gnu::always_inline]] void name(                                            \
      const Location* /*where*/, int32_t /*thread*/, int32_t schedule, int32_t* has_last, \
      T* lower, T* upper, Signed<T>* stride, Signed<T> /*step*/, Signed<T> chunk) {       \
    begin_static<T>(schedule, {has_last, lower, upper, stride}, chunk);                   \
  }
// NOLINTEND(bugprone-macro-parentheses)

GANTRY_STATIC_INIT(__kmpc_for_static_init_4, int32_t)
GANTRY_STATIC_INIT(__kmpc_for_static_init_4u, uint32_t)
GANTRY_STATIC_INIT(__kmpc_for_static_init_8, int64_t)
GANTRY_STATIC_INIT(__kmpc_for_static_init_8u, uint64_t)
GANTRY_STATIC_INIT(__kmpc_distribute_static_init_4, int32_t)
GANTRY_STATIC_INIT(__kmpc_distribute_static_init_4u, uint32_t)
GANTRY_STATIC_INIT(__kmpc_distribute_static_init_8, int64_t)
GANTRY_STATIC_INIT(__kmpc_distribute_static_init_8u, uint64_t)

GANTRY_API void __kmpc_for_static_fini(const Location* /*where*/, int32_t /*thread*/) {}

// What begin_distribute() has set may stay, since nothing follows the loop in an SPMD kernel.
GANTRY_API void __kmpc_distribute_static_fini(const Location* /*where*/, int32_t /*thread*/) {}

GANTRY_API void __kmpc_doacross_init(const Location* /*where*/, int32_t /*thread*/,
                                     int32_t /*count*/, const abi::LoopDimension* /*dimensions*/) {
  team::needs_thread_state = true;
  state::set_place(state::place().with(Place::kInDoacross));
}

GANTRY_API void __kmpc_doacross_fini(const Location* /*where*/, int32_t /*thread*/) {
  state::set_place(state::place().with(Place::kInDoacross, false));
}

// One thread runs the whole loop in order, so what an iteration waits for is already done.
GANTRY_API void __kmpc_doacross_wait(const Location* /*where*/, int32_t /*thread*/,
                                     const int64_t* /*iteration*/) {}
GANTRY_API void __kmpc_doacross_post(const Location* /*where*/, int32_t /*thread*/,
                                     const int64_t* /*iteration*/) {}

}  // namespace gantry::device
