// What Clang's and GCC's entry points for the host have in common.
#pragma once

#include <omp.h>

#include <cstddef>

#include "abi/location.h"
#include "abi/loops.h"
#include "events/listener.h"
#include "team/cancel.h"
#include "team/current.h"
#include "team/thread.h"

namespace gantry::entry {

using Wait = events::Wait::Kind;

/// Those of the calling thread's next parallel or teams construct.
inline team::Clauses& clauses() {
  team::current();
  return team::Thread::self().clauses;
}

[[gnu::always_inline]] inline void barrier(Wait kind, const abi::Location* where,
                                           events::Caller caller) {
  team::Member& self = team::current();
  events::during(events::Wait{.kind = kind, .where = where, .caller = caller},
                 [&self] { self.team().barrier(self); });
}

/// The cancel construct and a cancellation point: whether the calling thread is to leave.
bool cancel(abi::CancelKind kind, const abi::Location* where, events::Caller caller);
bool detect_cancellation(abi::CancelKind kind, const abi::Location* where, events::Caller caller);

inline events::Loop::Kind kind_for_tool(base::ScheduleKind kind) {
  using Kind = events::Loop::Kind;
  if (kind == base::ScheduleKind::kStatic) return Kind::kStatic;
  if (kind == base::ScheduleKind::kDynamic) return Kind::kDynamic;
  return kind == base::ScheduleKind::kGuided ? Kind::kGuided : Kind::kOther;
}

/// The error directive. `message` may be null.
void report_error(team::Severity severity, const char* message, const abi::Location* where,
                  events::Caller caller);

/// Storage for a variable. Compiled code never checks it, so null_fb acts as abort_fb, and a
/// variable of no size still gets an address.
void* allocate_variable(size_t alignment, size_t size, omp_allocator_handle_t allocator);

}  // namespace gantry::entry
