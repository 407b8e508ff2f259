// Reductions across a team's threads and across teams. The order of combining depends only on the
// numbers of threads and teams, so a result is the same in every run.
#include "abi/ident.h"
#include "atomic.h"
#include "state.h"

extern "C" void __kmpc_critical(const void* where, int32_t thread, void* name);
extern "C" void __kmpc_end_critical(const void* where, int32_t thread, void* name);

namespace gantry::device {
namespace {

using abi::Location;
using abi::device::kLeastFanIn;

/// What Clang generates for a list of reduction variables.
struct Reducer {
  void* list;

  /// All lanes call it. In the kEvenLanes form, one that gives an even `lane` combines the values
  /// of the lane `distance` further up into its own.
  void (*shuffle)(void* list, int16_t lane, int16_t distance, int16_t form);

  /// All threads call it. Thread n gets the values of the first lane of warp n.
  void (*gather)(void* list, int32_t warps);
};
constexpr int16_t kEvenLanes = 2;

/// Between a list and one slot of an array in device memory.
using SlotFunction = void (*)(void* slots, int32_t index, void* list);

GANTRY_PER_BLOCK Shared<bool> verdict;

[[gnu::always_inline]] inline void reduce_lanes(const Reducer& reducer, uint32_t lanes) {
  const uint32_t lane = gpu::thread_id() % gpu::warp_size();
  for (uint32_t distance = 1; distance < lanes; distance *= 2) {
    const bool takes = (lane & (2 * distance - 1)) == 0 && lane + distance < lanes;
    reducer.shuffle(reducer.list, takes ? 0 : 1, static_cast<int16_t>(distance), kEvenLanes);
  }
}

/// All of the team calls it. Leaves thread 0 with the values of the first `threads`.
[[gnu::always_inline]] inline void reduce_threads(const Reducer& reducer, uint32_t threads) {
  const uint32_t before = gpu::thread_id() & -gpu::warp_size();
  if (before < threads) reduce_lanes(reducer, min(threads - before, gpu::warp_size()));
  const uint32_t warps = divide_up(threads, gpu::warp_size());
  if (warps == 1) return;
  reducer.gather(reducer.list, warps);
  if (before == 0) reduce_lanes(reducer, warps);
}

/// Gives every thread of the block what thread 0 says.
bool agree(bool answer) {
  if (gpu::thread_id() == 0) verdict = answer;
  gpu::sync_block();
  answer = verdict;
  gpu::sync_block();
  return answer;
}

/// Counts one child of a node as done. Returns true for the last, which may then read every slot.
bool is_last_to_arrive(uint32_t& counter, uint32_t children) {
  atomic::fence<atomic::kDevice>();  // This team's slot is written before it is counted.
  if (atomic::add<atomic::kDevice>(counter, 1) != children - 1) return false;
  atomic::store<atomic::kDevice>(counter, 0);
  atomic::fence<atomic::kDevice>();  // And the others' are read after.
  return true;
}

/// The teams are the leaves of a tree, and each node is reduced by the team that completes it, with
/// `helpers` threads. A node's result goes in its first leaf's slot. Returns whether this team has
/// the root's.
[[gnu::always_inline]] inline bool reduce_teams(const Reducer& reducer, void* slots, char* scratch,
                                                uint32_t helpers, SlotFunction store,
                                                SlotFunction load, SlotFunction combine) {
  const uint32_t helper = helpers > 1 ? gpu::thread_id() : 0;
  const uint32_t fan_in = helpers * kLeastFanIn;
  auto* counters = reinterpret_cast<uint32_t*>(scratch);
  uint32_t index = gpu::block_id();
  uint32_t holders = helpers;  // The threads that have values.
  for (uint32_t count = gpu::block_count(), spacing = 1;; spacing *= fan_in) {
    if (helpers > 1) reduce_threads(reducer, holders);
    if (count == 1) return true;
    const uint32_t first = index - index % fan_in;
    const uint32_t children = min(count - first, fan_in);
    bool is_last = false;
    if (helper == 0) {
      store(slots, index * spacing, reducer.list);
      is_last = is_last_to_arrive(counters[index / fan_in], children);
    }
    if (!(helpers > 1 ? agree(is_last) : is_last)) return false;

    if (helper < children) load(slots, (first + helper) * spacing, reducer.list);
    for (uint32_t child = helper + helpers; child < children; child += helpers) {
      combine(slots, (first + child) * spacing, reducer.list);
    }
    holders = min(children, helpers);
    index /= fan_in;
    count = divide_up(count, fan_in);
    counters += count;
  }
}

[[gnu::always_inline]] inline int32_t reduce_league(const Reducer& reducer, void* slots,
                                                    SlotFunction store, SlotFunction load,
                                                    SlotFunction combine) {
  // In an SPMD kernel every thread has a copy of the variables, and a region without a reduction
  // clause leaves something in each. Otherwise the team has one copy, for one thread to work on.
  const uint32_t helpers = team::mode == Mode::kSpmd ? gpu::block_size() : 1;
  team::region_size = helpers;
  state::set_place(Place().inside_region(helpers));
  const bool has_all = reduce_teams(reducer, slots, team::scratch, helpers, store, load, combine);
  state::set_place({});
  return has_all && (helpers == 1 || gpu::thread_id() == 0) ? 1 : 0;
}

[[gnu::always_inline]] inline void* find_slots() {
  return team::scratch - size_t{gpu::block_count()} * team::slot_bytes;
}

/// Only the team's own threads meet in a parallel region, so teams seldom share a lock there.
void* lock_for_combining() {
  constexpr uint32_t kLocksOfTeams = 256;
  static uint64_t locks[kLocksOfTeams + 1];
  return &locks[state::place().level() == 0 ? kLocksOfTeams : gpu::block_id() % kLocksOfTeams];
}

uint32_t shuffle_down(uint32_t value, int16_t distance) {
  return gpu::read_lane(lanes_among(state::team_size()), value,
                        gpu::thread_id() % gpu::warp_size() + distance);
}

}  // namespace

// These return 1 to the thread that is to combine its values into the original variables.

GANTRY_API [[gnu::always_inline]] int32_t __kmpc_nvptx_parallel_reduce_nowait_v2(
    const Location* /*where*/, uint64_t /*bytes*/, void* list, decltype(Reducer::shuffle) shuffle,
    decltype(Reducer::gather) gather) {
  if (state::team_size() > 1) reduce_threads({list, shuffle, gather}, state::team_size());
  return state::thread_number() == 0 ? 1 : 0;
}

GANTRY_API [[gnu::always_inline]] int32_t __kmpc_nvptx_teams_reduce_nowait_v2(
    const Location* /*where*/, void* slots, uint32_t /*records*/, uint64_t /*bytes*/, void* list,
    decltype(Reducer::shuffle) shuffle, decltype(Reducer::gather) gather, SlotFunction store,
    SlotFunction /*combine_into_slot*/, SlotFunction load, SlotFunction combine) {
  return reduce_league({list, shuffle, gather}, slots, store, load, combine);
}

/// For a lean kernel. Either all threads call it, or only thread 0.
GANTRY_KEPT_API [[gnu::always_inline]] int32_t __gantry_reduce_lean_teams(
    char* scratch, uint32_t slot_bytes, uint32_t callers, void* list,
    decltype(Reducer::shuffle) shuffle, decltype(Reducer::gather) gather, SlotFunction store,
    SlotFunction load, SlotFunction combine) {
  void* slots = scratch - size_t{gpu::block_count()} * slot_bytes;
  return reduce_teams({list, shuffle, gather}, slots, scratch, callers, store, load, combine) &&
                 gpu::thread_id() == 0
             ? 1
             : 0;
}

/// Reduces a section of any length, element by element. `list[item]` is the section's place in the
/// list, and it and `scrap` have stand-ins for all variables, which `combine` may change.
GANTRY_API void __gantry_reduce_section(char* original, char* own, size_t bytes,
                                        size_t element_bytes, uint32_t is_among_teams, void** list,
                                        void** scrap, uint32_t item,
                                        decltype(Reducer::shuffle) shuffle,
                                        decltype(Reducer::gather) gather,
                                        void (*combine)(void* to, void* from)) {
  static int32_t lock[8];
  const Place outside = state::place();
  if (is_among_teams != 0) {
    team::region_size = team::mode == Mode::kSpmd ? gpu::block_size() : 1;
    state::set_place(Place().inside_region(team::region_size));
  }
  for (size_t at = 0; at < bytes && state::team_size() > 1; at += element_bytes) {
    list[item] = own + at;
    reduce_threads({list, shuffle, gather}, state::team_size());
  }
  const bool has_result = state::thread_number() == 0;
  state::set_place(outside);
  if (!has_result) return;
  if (is_among_teams != 0) __kmpc_critical(nullptr, 0, lock);
  for (size_t at = 0; at < bytes; at += element_bytes) {
    scrap[item] = original + at;
    list[item] = own + at;
    combine(scrap, list);
  }
  if (is_among_teams != 0) __kmpc_end_critical(nullptr, 0, lock);
}

// Around the code that combines a private copy which no lane can pass to another. See
// compiler/flang/repairs/locked_reductions.cpp.
GANTRY_API void __gantry_begin_combining() { __kmpc_critical(nullptr, 0, lock_for_combining()); }
GANTRY_API void __gantry_end_combining() { __kmpc_end_critical(nullptr, 0, lock_for_combining()); }

GANTRY_API void* __kmpc_reduction_get_fixed_buffer() { return find_slots(); }

GANTRY_API void __kmpc_nvptx_end_reduce_nowait(int32_t /*thread*/) {}

GANTRY_API int32_t __kmpc_shuffle_int32(int32_t value, int16_t distance, int16_t /*width*/) {
  return static_cast<int32_t>(shuffle_down(value, distance));
}

GANTRY_API int64_t __kmpc_shuffle_int64(int64_t value, int16_t distance, int16_t /*width*/) {
  const uint64_t low = shuffle_down(value, distance);
  const uint64_t high = shuffle_down(value >> 32, distance);
  return static_cast<int64_t>(high << 32 | low);
}

}  // namespace gantry::device
