// Loops, doacross, sections and scope. GCC deals out a plain static loop by itself.
#include "entry/gomp/worksharing.h"

#include <cstdarg>
#include <span>
#include <utility>

#include "abi/export.h"
#include "abi/gcc.h"
#include "base/diagnostics.h"
#include "base/small_vector.h"
#include "entry/gomp/clauses.h"
#include "entry/gomp/reductions.h"
#include "entry/host_constructs.h"
#include "entry/mutex_events.h"
#include "team/shared_block.h"

namespace gantry::entry::gomp {

using abi::Schedule;
using abi::gcc::Reductions;
using enum abi::Schedule;

team::Space space_of(int64_t first, int64_t end, int64_t step) {
  if (step > 0 ? end <= first : first <= end) return {};
  return team::Space::between<int64_t>(first, step > 0 ? end - 1 : end + 1, step);
}

team::Space space_of(bool ascends, uint64_t first, uint64_t end, uint64_t step) {
  if (step == 0 || (ascends ? end <= first : first <= end)) return {};
  return {
      .first = first,
      .step = step,
      .count = ascends ? team::chunks_in(end - first, step) : team::chunks_in(first - end, -step)};
}

Work Work::sections(uint32_t count) {
  return {.space = {.first = 1, .count = count},
          .schedule = monotonic(kDynamic),
          .chunk = 1,
          .is_sections = true};
}

void Work::begin(events::Caller caller) const {
  team::Member& self = team::current();
  abi::ScheduleCode code = schedule;
  if (code.kind == kStaticChunked && chunk == 0) code.kind = kStatic;
  const auto size = static_cast<int64_t>(std::min<uint64_t>(chunk, INT64_MAX));
  team::Schedule resolved = team::resolve_schedule(code, size, team::icvs());
  resolved.keeps_chunks_apart = is_sections;
  self.loop.begin(self, space, resolved);
  events::raise(events::Moment::kBegin,
                events::Loop{.kind = is_sections ? events::Loop::Kind::kSections
                                                 : kind_for_tool(resolved.kind),
                             .count = space.count,
                             .where = nullptr,
                             .caller = caller});
}

namespace {

constexpr abi::ScheduleCode ordered(Schedule kind) { return {kind, true, false}; }

/// Where the compiled loop wants its next chunk. Signed loops have the same bits.
struct Bounds {
  uint64_t* first;
  uint64_t* end;
};

[[gnu::always_inline]] inline bool next_chunk(Bounds bounds, events::Caller caller) {
  team::Member& self = team::current();
  const team::Chunk chunk = self.loop.next(self);
  if (chunk.count == 0) return false;
  const team::Space& space = self.loop.space();
  const uint64_t first = space.value(chunk.begin);
  const uint64_t end = space.value(chunk.end());
  *bounds.first = first;
  *bounds.end = end;
  events::raise(
      events::Dispatch{.iterations = {.first = first, .count = chunk.count}, .caller = caller});
  return true;
}

/// A null `bounds.first` says that the compiled code deals out the loop, and only wants extras.
[[gnu::noinline]] bool start(const Work& work, Bounds bounds, events::Caller caller) {
  if (bounds.first == nullptr) return true;
  work.begin(caller);
  return next_chunk(bounds, caller);
}

/// The number of the next section, from 1; 0 if none is left.
uint32_t next_section(events::Caller caller) {
  uint64_t first = 0;
  uint64_t end = 0;
  next_chunk({&first, &end}, caller);
  return static_cast<uint32_t>(first);
}

/// Task reductions, and memory for a scan or a conditional lastprivate. Either may be null.
/// `*scratch` holds the size of that memory, and receives its address.
void add_extras(Reductions* reductions, void** scratch, events::Caller caller) {
  if (reductions != nullptr) begin_shared_reductions(*reductions, caller);
  if (scratch == nullptr) return;
  team::Member& self = team::current();
  const auto bytes = reinterpret_cast<size_t>(*scratch);
  *scratch = self.scratch = team::share_block(self, bytes, base::kCacheLine);
  if (*scratch == nullptr) base::fail("out of memory: a loop needs %zu bytes to work in", bytes);
}

/// The loop that is shared out is the first of the nest.
bool start_doacross(std::span<const int64_t> counts, abi::ScheduleCode schedule, uint64_t chunk,
                    Bounds bounds, events::Caller caller) {
  base::SmallVector<abi::LoopDimension, 4> nest;
  for (const int64_t count : counts) nest.push_back({.begin = 0, .end = count, .stride = 1});
  team::Member& self = team::current();
  self.doacross.begin(self, nest.data(), nest.size());
  return start({{.count = static_cast<uint64_t>(counts[0])}, schedule, chunk}, bounds, caller);
}

[[gnu::always_inline]] inline void finish(events::Caller caller) {
  team::Member& self = team::current();
  self.loop.leave(self);
  self.doacross.end();
  if (self.scratch != nullptr) team::release_block(std::exchange(self.scratch, nullptr));
  events::raise(events::Moment::kEnd, events::Loop{.where = nullptr, .caller = caller});
}

}  // namespace

// Each kind of loop has entry points for `long` and for `unsigned long long`.
#define GANTRY_CHUNKED_LOOP(name, schedule)                                                 \
  GANTRY_API bool GOMP_loop_##name##_start(int64_t first, int64_t end, int64_t step,        \
                                           uint64_t chunk, uint64_t* from, uint64_t* to) {  \
    return start({space_of(first, end, step), schedule, chunk}, {from, to}, GANTRY_CALLER); \
  }                                                                                         \
  GANTRY_API bool GOMP_loop_ull_##name##_start(abi::gcc::Bool ascends, uint64_t first,      \
                                               uint64_t end, uint64_t step, uint64_t chunk, \
                                               uint64_t* from, uint64_t* to) {              \
    return start({space_of(ascends, first, end, step), schedule, chunk}, {from, to},        \
                 GANTRY_CALLER);                                                            \
  }                                                                                         \
  GANTRY_NEXT_CHUNK(name)

#define GANTRY_RUNTIME_LOOP(name, schedule)                                                      \
  GANTRY_API bool GOMP_loop_##name##_start(int64_t first, int64_t end, int64_t step,             \
                                           uint64_t* from, uint64_t* to) {                       \
    return start({space_of(first, end, step), schedule, 0}, {from, to}, GANTRY_CALLER);          \
  }                                                                                              \
  GANTRY_API bool GOMP_loop_ull_##name##_start(abi::gcc::Bool ascends, uint64_t first,           \
                                               uint64_t end, uint64_t step, uint64_t* from,      \
                                               uint64_t* to) {                                   \
    return start({space_of(ascends, first, end, step), schedule, 0}, {from, to}, GANTRY_CALLER); \
  }                                                                                              \
  GANTRY_NEXT_CHUNK(name)

// The loop knows its own schedule, so these are all one function.
#define GANTRY_NEXT_CHUNK(name)                         \
  GANTRY_ALIAS(GOMP_loop_##name##_next, gcc_loop_next); \
  GANTRY_ALIAS(GOMP_loop_ull_##name##_next, gcc_loop_next);

extern "C" bool gcc_loop_next(uint64_t* from, uint64_t* to) {
  return next_chunk({from, to}, GANTRY_CALLER);
}

GANTRY_CHUNKED_LOOP(static, monotonic(kStaticChunked))
GANTRY_CHUNKED_LOOP(dynamic, monotonic(kDynamic))
GANTRY_CHUNKED_LOOP(guided, monotonic(kGuided))
GANTRY_CHUNKED_LOOP(nonmonotonic_dynamic, nonmonotonic(kDynamic))
GANTRY_CHUNKED_LOOP(nonmonotonic_guided, nonmonotonic(kGuided))
GANTRY_CHUNKED_LOOP(ordered_static, ordered(kStaticChunked))
GANTRY_CHUNKED_LOOP(ordered_dynamic, ordered(kDynamic))
GANTRY_CHUNKED_LOOP(ordered_guided, ordered(kGuided))
GANTRY_RUNTIME_LOOP(runtime, monotonic(kRuntime))
GANTRY_RUNTIME_LOOP(nonmonotonic_runtime, nonmonotonic(kRuntime))
GANTRY_RUNTIME_LOOP(maybe_nonmonotonic_runtime, nonmonotonic(kRuntime))
GANTRY_RUNTIME_LOOP(ordered_runtime, ordered(kRuntime))

#define GANTRY_LOOP_WITH_EXTRAS(name, code)                                                      \
  GANTRY_API bool GOMP_loop_##name(int64_t first, int64_t end, int64_t step, int64_t schedule,   \
                                   uint64_t chunk, uint64_t* from, uint64_t* to,                 \
                                   Reductions* reductions, void** scratch) {                     \
    add_extras(reductions, scratch, GANTRY_CALLER);                                              \
    return start({space_of(first, end, step), code, chunk}, {from, to}, GANTRY_CALLER);          \
  }                                                                                              \
  GANTRY_API bool GOMP_loop_ull_##name(                                                          \
      abi::gcc::Bool ascends, uint64_t first, uint64_t end, uint64_t step, int64_t schedule,     \
      uint64_t chunk, uint64_t* from, uint64_t* to, Reductions* reductions, void** scratch) {    \
    add_extras(reductions, scratch, GANTRY_CALLER);                                              \
    return start({space_of(ascends, first, end, step), code, chunk}, {from, to}, GANTRY_CALLER); \
  }

GANTRY_LOOP_WITH_EXTRAS(start, decode_schedule(schedule))
GANTRY_LOOP_WITH_EXTRAS(ordered_start, ordered(decode_schedule(schedule).kind))

#define GANTRY_DOACROSS_LOOP(name, kind)                                                      \
  GANTRY_API bool GOMP_loop_doacross_##name##_start(                                          \
      uint32_t rank, const int64_t* counts, uint64_t chunk, uint64_t* from, uint64_t* to) {   \
    return start_doacross({counts, rank}, monotonic(kind), chunk, {from, to}, GANTRY_CALLER); \
  }                                                                                           \
  GANTRY_ALIAS(GOMP_loop_ull_doacross_##name##_start, GOMP_loop_doacross_##name##_start);

GANTRY_DOACROSS_LOOP(static, kStaticChunked)
GANTRY_DOACROSS_LOOP(dynamic, kDynamic)
GANTRY_DOACROSS_LOOP(guided, kGuided)

GANTRY_API bool GOMP_loop_doacross_runtime_start(uint32_t rank, const int64_t* counts,
                                                 uint64_t* from, uint64_t* to) {
  return start_doacross({counts, rank}, monotonic(kRuntime), 0, {from, to}, GANTRY_CALLER);
}

GANTRY_API bool GOMP_loop_doacross_start(uint32_t rank, const int64_t* counts, int64_t schedule,
                                         uint64_t chunk, uint64_t* from, uint64_t* to,
                                         Reductions* reductions, void** scratch) {
  add_extras(reductions, scratch, GANTRY_CALLER);
  return start_doacross({counts, rank}, decode_schedule(schedule), chunk, {from, to},
                        GANTRY_CALLER);
}

GANTRY_API void GOMP_doacross_wait(int64_t outermost, ...) {
  team::Member& self = team::current();
  base::SmallVector<int64_t, 4> iteration;
  iteration.push_back(outermost);
  va_list inner;
  va_start(inner, outermost);
  while (iteration.size() < self.doacross.rank()) iteration.push_back(va_arg(inner, int64_t));
  va_end(inner);
  self.doacross.wait(self, iteration.data());
  events::raise(events::Doacross{
      .kind = events::Doacross::Kind::kSink, .iteration = iteration, .where = nullptr});
}

GANTRY_API void GOMP_doacross_post(const int64_t* iteration) {
  team::Member& self = team::current();
  events::raise(events::Doacross{.kind = events::Doacross::Kind::kSource,
                                 .iteration = {iteration, self.doacross.rank()},
                                 .where = nullptr});
  self.doacross.post(self, iteration);
}

GANTRY_ALIAS(GOMP_loop_ull_doacross_runtime_start, GOMP_loop_doacross_runtime_start);
GANTRY_ALIAS(GOMP_loop_ull_doacross_start, GOMP_loop_doacross_start);
GANTRY_ALIAS(GOMP_doacross_ull_wait, GOMP_doacross_wait);
GANTRY_ALIAS(GOMP_doacross_ull_post, GOMP_doacross_post);

GANTRY_API void GOMP_ordered_start() {
  team::Member& self = team::current();
  const events::Scope scope(events::MutexWait{
      .kind = Mutex::kOrdered, .mutex = self.loop.identity(), .caller = GANTRY_CALLER});
  self.loop.begin_ordered(self);
}

// GCC marks no iteration's end. A chunk in which one skips its ordered region therefore keeps the
// turn until the thread asks for another.
GANTRY_API void GOMP_ordered_end() {
  team::Member& self = team::current();
  self.loop.end_ordered(self);
  self.loop.end_iteration();
  events::raise(events::MutexChange{.step = MutexStep::kReleased,
                                    .kind = Mutex::kOrdered,
                                    .mutex = self.loop.identity(),
                                    .caller = GANTRY_CALLER});
}

GANTRY_API uint32_t GOMP_sections_start(uint32_t count) {
  Work::sections(count).begin(GANTRY_CALLER);
  return next_section(GANTRY_CALLER);
}

GANTRY_API uint32_t GOMP_sections2_start(uint32_t count, Reductions* reductions, void** scratch) {
  add_extras(reductions, scratch, GANTRY_CALLER);
  Work::sections(count).begin(GANTRY_CALLER);
  return next_section(GANTRY_CALLER);
}

GANTRY_API uint32_t GOMP_sections_next() { return next_section(GANTRY_CALLER); }

GANTRY_API void GOMP_scope_start(Reductions* reductions) {
  add_extras(reductions, nullptr, GANTRY_CALLER);
}

GANTRY_API void GOMP_loop_end_nowait() { finish(GANTRY_CALLER); }

GANTRY_API void GOMP_loop_end() {
  finish(GANTRY_CALLER);
  barrier(Wait::kWorkBarrier, nullptr, GANTRY_CALLER);
}

GANTRY_API bool GOMP_loop_end_cancel() {
  finish(GANTRY_CALLER);
  barrier(Wait::kWorkBarrier, nullptr, GANTRY_CALLER);
  return detect_cancellation(abi::CancelKind::kParallel, nullptr, GANTRY_CALLER);
}

GANTRY_ALIAS(GOMP_sections_end_nowait, GOMP_loop_end_nowait);
GANTRY_ALIAS(GOMP_sections_end, GOMP_loop_end);
GANTRY_ALIAS(GOMP_sections_end_cancel, GOMP_loop_end_cancel);

}  // namespace gantry::entry::gomp
