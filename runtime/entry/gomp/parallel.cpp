// Parallel regions, alone and combined with a loop or sections, and host teams.
#include "team/parallel.h"

#include <algorithm>
#include <climits>
#include <cstdint>
#include <optional>
#include <utility>

#include "abi/export.h"
#include "abi/gcc.h"
#include "entry/gomp/reductions.h"
#include "entry/gomp/worksharing.h"
#include "entry/host_constructs.h"
#include "task/group.h"
#include "team/league.h"

namespace gantry::entry::gomp {
namespace {

using abi::gcc::Function;
using team::PlainBody;
using enum abi::Schedule;

int at_most_int(uint32_t value) { return static_cast<int>(std::min<uint32_t>(value, INT_MAX)); }

void note_clauses(uint32_t threads, uint32_t flags) {
  team::Clauses& noted = clauses();
  noted.threads = at_most_int(threads);
  noted.binding = static_cast<base::Binding>(flags & abi::gcc::kBindingBits);
}

/// A construct that a region's code expects to be in when it starts.
struct Combined {
  Work work;
  const void* code;  ///< For tools.

  void begin() const { work.begin({.code = code, .frame = __builtin_frame_address(0)}); }

  PlainBody around(Function function, void* data) {
    const auto run = [](Function function, void* data, void* combined) {
      static_cast<const Combined*>(combined)->begin();
      function(data);
    };
    return {function, data, run, this};
  }
};

void run_combined(Function function, void* data, uint32_t threads, uint32_t flags, const Work& work,
                  events::Caller caller) {
  note_clauses(threads, flags);
  Combined combined{work, caller.code};
  team::run_parallel(combined.around(function, data), nullptr, caller);
}

/// Before 4.9, GCC calls the leader's part of a region itself, between a start and an end.
struct OpenRegion {
  std::optional<Combined> combined;
  OpenRegion* outer;
};
constinit thread_local OpenRegion* open_region = nullptr;

void open_combined(Function function, void* data, uint32_t threads, const Work& work,
                   events::Caller caller) {
  note_clauses(threads, 0);
  open_region = new OpenRegion{.combined = Combined{work, caller.code}, .outer = open_region};
  team::begin_parallel(open_region->combined->around(function, data), caller);
  open_region->combined->begin();
}

void run_with_reductions(Function function, void* data, void* code) {
  const events::Caller caller{.code = code, .frame = __builtin_frame_address(0)};
  abi::gcc::Reductions& reductions = **static_cast<abi::gcc::Reductions**>(data);
  if (team::current().index == 0) make_copies(reductions);
  barrier(Wait::kRuntimeBarrier, nullptr, caller);
  task::begin_group(nullptr, caller).gcc_reductions = &reductions;
  function(data);
  task::end_group(nullptr, caller);
}

}  // namespace

GANTRY_API void GOMP_parallel(Function function, void* data, uint32_t threads, uint32_t flags) {
  note_clauses(threads, flags);
  team::run_parallel(PlainBody(function, data), nullptr, GANTRY_CALLER);
}

// Returns how many threads' copies there are to combine.
GANTRY_API uint32_t GOMP_parallel_reductions(Function function, void* data, uint32_t threads,
                                             uint32_t flags) {
  note_clauses(threads, flags);
  const abi::gcc::Reductions& reductions = **static_cast<abi::gcc::Reductions**>(data);
  team::run_parallel(PlainBody(function, data, run_with_reductions, __builtin_return_address(0)),
                     nullptr, GANTRY_CALLER);
  return static_cast<uint32_t>(reductions.threads);
}

GANTRY_API void GOMP_parallel_sections(Function function, void* data, uint32_t threads,
                                       uint32_t count, uint32_t flags) {
  run_combined(function, data, threads, flags, Work::sections(count), GANTRY_CALLER);
}

#define GANTRY_CHUNKED_LOOP(name, schedule)                                                     \
  GANTRY_API void GOMP_parallel_loop_##name(Function function, void* data, uint32_t threads,    \
                                            int64_t first, int64_t end, int64_t step,           \
                                            uint64_t chunk, uint32_t flags) {                   \
    run_combined(function, data, threads, flags, {space_of(first, end, step), schedule, chunk}, \
                 GANTRY_CALLER);                                                                \
  }

#define GANTRY_RUNTIME_LOOP(name, schedule)                                                  \
  GANTRY_API void GOMP_parallel_loop_##name(Function function, void* data, uint32_t threads, \
                                            int64_t first, int64_t end, int64_t step,        \
                                            uint32_t flags) {                                \
    run_combined(function, data, threads, flags, {space_of(first, end, step), schedule, 0},  \
                 GANTRY_CALLER);                                                             \
  }

#define GANTRY_OPEN_LOOP(name, schedule)                                                          \
  GANTRY_API void GOMP_parallel_loop_##name##_start(Function function, void* data,                \
                                                    uint32_t threads, int64_t first, int64_t end, \
                                                    int64_t step, uint64_t chunk) {               \
    open_combined(function, data, threads, {space_of(first, end, step), schedule, chunk},         \
                  GANTRY_CALLER);                                                                 \
  }

GANTRY_CHUNKED_LOOP(static, monotonic(kStaticChunked))
GANTRY_CHUNKED_LOOP(dynamic, monotonic(kDynamic))
GANTRY_CHUNKED_LOOP(guided, monotonic(kGuided))
GANTRY_CHUNKED_LOOP(nonmonotonic_dynamic, nonmonotonic(kDynamic))
GANTRY_CHUNKED_LOOP(nonmonotonic_guided, nonmonotonic(kGuided))
GANTRY_RUNTIME_LOOP(runtime, monotonic(kRuntime))
GANTRY_RUNTIME_LOOP(nonmonotonic_runtime, nonmonotonic(kRuntime))
GANTRY_RUNTIME_LOOP(maybe_nonmonotonic_runtime, nonmonotonic(kRuntime))
GANTRY_OPEN_LOOP(static, monotonic(kStaticChunked))
GANTRY_OPEN_LOOP(dynamic, monotonic(kDynamic))
GANTRY_OPEN_LOOP(guided, monotonic(kGuided))

GANTRY_API void GOMP_parallel_loop_runtime_start(Function function, void* data, uint32_t threads,
                                                 int64_t first, int64_t end, int64_t step) {
  open_combined(function, data, threads, {space_of(first, end, step), monotonic(kRuntime), 0},
                GANTRY_CALLER);
}

GANTRY_API void GOMP_parallel_sections_start(Function function, void* data, uint32_t threads,
                                             uint32_t count) {
  open_combined(function, data, threads, Work::sections(count), GANTRY_CALLER);
}

GANTRY_API void GOMP_parallel_start(Function function, void* data, uint32_t threads) {
  note_clauses(threads, 0);
  open_region = new OpenRegion{.combined = std::nullopt, .outer = open_region};
  team::begin_parallel(PlainBody(function, data), GANTRY_CALLER);
}

GANTRY_API void GOMP_parallel_end() {
  team::end_parallel();
  delete std::exchange(open_region, open_region->outer);
}

GANTRY_API void GOMP_teams_reg(Function function, void* data, uint32_t teams, uint32_t thread_limit,
                               uint32_t /*flags*/) {
  clauses().teams = at_most_int(teams);
  clauses().thread_limit = at_most_int(thread_limit);
  team::run_league(PlainBody(function, data), nullptr, GANTRY_CALLER);
}

}  // namespace gantry::entry::gomp
