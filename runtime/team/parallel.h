// Parallel regions.
#pragma once

#include <cstdint>

#include "abi/location.h"
#include "base/function_ref.h"
#include "events/events.h"
#include "team/team.h"

namespace gantry::team {

/// Runs `body` on a new team, by the clauses that the calling thread has noted.
void run_parallel(const Body& body, const abi::Location* where, events::Caller caller);

/// Around a region that the compiled code runs itself, on a team of one.
void begin_serial(const abi::Location* where, events::Caller caller);
void end_serial();

/// Around the leader's part of a region, which the compiled code runs itself. Workers run `body`.
void begin_parallel(const Body& body, events::Caller caller);
void end_parallel();

/// What a tool is told of a parallel or teams construct.
struct Origin {
  uint32_t requested;  ///< Threads or teams.
  const abi::Location* where;
  events::Caller caller;
};

/// Runs `region` on the calling thread and up to `threads` - 1 workers. `sized` learns how many
/// threads there are before any starts. Returns false, having done nothing, if there is no worker.
bool run_on_crew(const Region& region, const Body& body, uint32_t threads,
                 base::FunctionRef<void(uint32_t)> sized, const Origin& origin);

/// A worker's part in one region. Returns when the team's next region begins, or the team ends.
void serve(Member& self);

/// Calls the compiled code of a region as the calling thread's current implicit task.
void call_body(const Body& body);

/// Whether a parallel region with no clauses would have one thread here, and no listener.
bool would_run_alone();

}  // namespace gantry::team
