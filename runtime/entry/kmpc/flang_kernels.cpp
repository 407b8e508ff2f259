// Flang compiles a kernel for the CPU device as it would for a GPU: every team is to enter it at
// the top, and the runtime drives its loops.
#include <climits>
#include <cstdint>
#include <span>

#include "abi/device_runtime.h"
#include "abi/export.h"
#include "abi/location.h"
#include "entry/hosted_kernel.h"
#include "events/listener.h"
#include "team/current.h"
#include "team/league.h"
#include "team/parallel.h"
#include "team/partition.h"
#include "team/thread.h"

namespace gantry::entry {
namespace {

using team::Chunk;

/// What __kmpc_target_init tells the kernel to do.
constexpr int32_t kRunCode = -1;
constexpr int32_t kReturn = 0;

void enter_as_team(int32_t* /*thread*/, int32_t* /*number*/, const backend::Launch* launch) {
  call_kernel(*launch, /*environment=*/nullptr);
}

team::Clauses league_clauses(const backend::Launch& launch) {
  team::Clauses clauses{.teams = static_cast<int>(launch.teams),
                        .thread_limit = static_cast<int>(launch.threads)};
  if (clauses.teams == 0 && team::current().team().region().group->defaults->teams == 0) {
    // One for each processor. All these leagues have one body, so none could learn its own size.
    clauses.least_teams = 1;
    clauses.teams = INT_MAX;
  }
  return clauses;
}

/// Visits what falls to part `index` of `whole`: chunks of `size` in turn, or one block for 0.
template <class Visit>
void deal(Chunk whole, uint64_t size, uint32_t parts, uint32_t index, Visit visit) {
  const auto visit_part = [&](Chunk part) { visit(Chunk{whole.begin + part.begin, part.count}); };
  if (size == 0) return visit_part(team::block_of(whole.count, parts, index));
  for (uint64_t number = index; number < team::chunks_in(whole.count, size); number += parts) {
    visit_part(team::chunk_of(whole.count, size, number));
  }
}

template <class T>
uint64_t at_least_zero(T value) {
  return value > 0 ? value : 0;
}

template <class T>
struct CalledLoop {
  void (*body)(T iteration, void* argument);
  void* argument;
  T count;

  Chunk whole() const { return {.begin = 0, .count = at_least_zero(count)}; }

  void run(Chunk chunk) const {
    for (uint64_t i = chunk.begin; i < chunk.end(); ++i) body(static_cast<T>(i), argument);
  }

  void among_threads(Chunk part, T chunk) const {
    const team::Member& self = team::current();
    deal(part, at_least_zero(chunk), self.team().size(), self.index, [&](Chunk own) { run(own); });
  }

  template <class Visit>
  void among_teams(T chunk, Visit visit) const {
    const team::ContentionGroup& group = *team::current().team().region().group;
    deal(whole(), at_least_zero(chunk), group.team_count, group.team_number, visit);
  }
};

}  // namespace

// The first call of a kernel with a teams construct starts its league, and then has nothing to do.
GANTRY_API int32_t __kmpc_target_init(const abi::KernelEnvironment* kernel,
                                      const backend::Launch* launch) {
  if (launch == nullptr || (kernel->most_teams < 0 && launch->teams == 1)) return kRunCode;
  team::Thread::self().clauses = league_clauses(*launch);
  const base::Word argument = const_cast<backend::Launch*>(launch);
  team::run_league(
      {.function = reinterpret_cast<base::AnyFunction>(enter_as_team), .arguments = {&argument, 1}},
      static_cast<const abi::Location*>(kernel->location), GANTRY_CALLER);
  return kReturn;
}

GANTRY_API void __kmpc_target_deinit() {}

GANTRY_API void __kmpc_parallel_60(const abi::Location* where, int32_t /*thread*/,
                                   int32_t condition, int32_t threads, int32_t /*binding*/,
                                   base::AnyFunction function, void* /*wrapper*/,
                                   const base::Word* arguments, size_t count, int32_t /*strict*/) {
  team::current();
  team::Thread::self().clauses.threads = condition == 0 ? 1 : std::max(threads, 0);
  team::run_parallel({.function = function, .arguments = {arguments, count}}, where, GANTRY_CALLER);
}

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type.
#define GANTRY_CALLED_LOOPS(suffix, T)                                                             \
  GANTRY_API void __kmpc_for_static_loop_##suffix(const abi::Location* /*where*/,                  \
                                                  void (*body)(T, void*), void* argument, T count, \
                                                  T /*threads*/, T chunk) {                        \
    const CalledLoop<T> loop{body, argument, count};                                               \
    loop.among_threads(loop.whole(), chunk);                                                       \
  }                                                                                                \
  GANTRY_API void __kmpc_distribute_static_loop_##suffix(                                          \
      const abi::Location* /*where*/, void (*body)(T, void*), void* argument, T count, T chunk) {  \
    const CalledLoop<T> loop{body, argument, count};                                               \
    loop.among_teams(chunk, [&](Chunk part) { loop.run(part); });                                  \
  }                                                                                                \
  GANTRY_API void __kmpc_distribute_for_static_loop_##suffix(                                      \
      const abi::Location* /*where*/, void (*body)(T, void*), void* argument, T count,             \
      T /*threads*/, T team_chunk, T chunk) {                                                      \
    const CalledLoop<T> loop{body, argument, count};                                               \
    loop.among_teams(team_chunk, [&](Chunk part) { loop.among_threads(part, chunk); });            \
  }
// NOLINTEND(bugprone-macro-parentheses)

GANTRY_CALLED_LOOPS(4, int32_t)
GANTRY_CALLED_LOOPS(4u, uint32_t)
GANTRY_CALLED_LOOPS(8, int64_t)
GANTRY_CALLED_LOOPS(8u, uint64_t)

}  // namespace gantry::entry
