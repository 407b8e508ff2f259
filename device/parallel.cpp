// Parallel regions.
#include "abi/ident.h"
#include "barrier.h"
#include "events.h"
#include "frames.h"
#include "icvs.h"
#include "workers.h"

namespace gantry::device {
namespace {

/// Takes two pointers to thread numbers, and then one word for each variable.
using Body = void (*)();

constexpr size_t kMostArguments = 100;

/// A count of arguments that only recursion.cpp gives.
constexpr size_t kNoRegion = SIZE_MAX;

/// A GPU's calls must match their functions exactly, so there is one for every count. They share
/// their loads, because the optimiser traces each load to every store that it might see.
template <class... Words>
[[gnu::always_inline]] inline void call(Body body, int32_t* numbers, void* const* arguments,
                                        size_t count, Words... taken) {
  if (count == sizeof...(Words)) {
    return reinterpret_cast<void (*)(int32_t*, int32_t*, Words...)>(body)(numbers, numbers + 1,
                                                                          taken...);
  }
  if constexpr (sizeof...(Words) < kMostArguments) {
    call(body, numbers, arguments, count, taken..., arguments[sizeof...(Words)]);
  } else {
    fail(
        "a parallel region uses %u variables from outside, and a GPU takes at most %u; gather "
        "some in a struct",
        count, kMostArguments);
  }
}

[[gnu::always_inline]] inline uint32_t choose_outermost_size(int32_t wanted,
                                                             workers::Wrapper wrapper) {
  if (team::mode == Mode::kGeneric) {
    if (wrapper == nullptr) return 1;
    const Icvs icvs = current_icvs();
    if (icvs.max_active_levels == 0) return 1;
    if (wanted <= 0) wanted = icvs.threads;
  }
  if (wanted <= 0 || static_cast<uint32_t>(wanted) >= team::most_workers())
    return team::most_workers();
  // The thread that must run the last iteration may be outside a smaller team, so it runs alone.
  return team::last_thread != team::kAnyThread ? 1 : wanted;
}

}  // namespace

// The optimiser knows this function, and needs to see through it.
GANTRY_API [[gnu::always_inline]] void __kmpc_parallel_60(const abi::Location* /*where*/,
                                                          int32_t /*thread*/, int32_t condition,
                                                          int32_t wanted, int32_t /*binding*/,
                                                          Body body, workers::Wrapper wrapper,
                                                          void** arguments, size_t count,
                                                          int32_t is_strict) {
  if (count == kNoRegion) return;
  const Place outside = team::may_nest || team::mode != Mode::kSpmd ? state::place() : Place();
  const bool is_outermost = outside.level() == 0;
  const uint32_t size = is_outermost && condition != 0 ? choose_outermost_size(wanted, wrapper) : 1;
  if (is_strict != 0 && condition != 0 && size != static_cast<uint32_t>(wanted)) {
    fail("num_threads(strict: %u) cannot be met: the region can have %u", wanted, size);
  }
  const Place inside = outside.inside_region(size);
  if (team::mode == Mode::kGeneric && size > 1)
    return workers::run(wrapper, arguments, count, inside, size);

  // Outside all regions of any other kernel, the whole block is here. The usual case is told from
  // the arguments alone, which the optimiser knows early.
  const bool are_all_here = team::mode != Mode::kGeneric && is_outermost;
  const bool is_whole_block =
      are_all_here && ((condition != 0 && wanted <= 0) || size == gpu::block_size());
  const bool needs_barriers =
      are_all_here && (team::mode != Mode::kSpmd || (!is_whole_block && size > 1));
  const uint32_t thread = gpu::thread_id();
  if (needs_barriers) gpu::sync_block_aligned();
  if (!are_all_here || is_whole_block || thread == team::last_thread ||
      (team::last_thread == team::kAnyThread && thread < size)) {
    if (size > 1 && (team::mode != Mode::kSpmd || !is_whole_block)) team::region_size = size;
    // Regions that are not an SPMD kernel's own have wrappers, so their functions lose this store.
    if (wrapper == nullptr && !is_whole_block && is_outermost) team::needs_thread_state = true;
    state::set_place(inside);
    int32_t numbers[] = {static_cast<int32_t>(thread), 0};
    call(body, numbers, arguments, count);
    __gantry_finish_tasks();
    state::set_place(outside);
  }
  if (needs_barriers) gpu::sync_block();
}

// Brings in recursion.cpp, which is apart so that its call is not inlined before the link.
GANTRY_API void __gantry_may_recurse();
[[gnu::used]] static constexpr auto* kMayRecurse = __gantry_may_recurse;

GANTRY_API [[gnu::always_inline]] void __kmpc_parallel_51(const abi::Location* where,
                                                          int32_t thread, int32_t condition,
                                                          int32_t wanted, int32_t binding,
                                                          Body body, workers::Wrapper wrapper,
                                                          void** arguments, size_t count) {
  __kmpc_parallel_60(where, thread, condition, wanted, binding, body, wrapper, arguments, count, 0);
}

GANTRY_API void __kmpc_serialized_parallel(const abi::Location* /*where*/, int32_t /*thread*/) {
  frames::push({.place = state::place().bits()});
  state::set_place(state::place().inside_region(1));
  team::needs_thread_state = true;
}

GANTRY_API void __kmpc_end_serialized_parallel(const abi::Location* /*where*/, int32_t /*thread*/) {
  state::set_place(Place(frames::top().place));
  frames::pop();
}

GANTRY_API int16_t __kmpc_parallel_level(const abi::Location* /*where*/, int32_t /*thread*/) {
  return static_cast<int16_t>(state::place().level());
}

// The launch has settled the teams, and a GPU's threads are not bound.

GANTRY_API void __kmpc_push_num_teams(const abi::Location* /*where*/, int32_t /*thread*/,
                                      int32_t /*teams*/, int32_t /*thread_limit*/) {}

GANTRY_API void __kmpc_push_num_teams_51(const abi::Location* /*where*/, int32_t /*thread*/,
                                         int32_t /*least*/, int32_t /*most*/,
                                         int32_t /*thread_limit*/) {}

GANTRY_API void __kmpc_push_proc_bind(const abi::Location* /*where*/, int32_t /*thread*/,
                                      int32_t /*policy*/) {}

}  // namespace gantry::device
