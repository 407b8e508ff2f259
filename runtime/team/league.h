// Initial threads: those of a league's teams, and those on which CPU kernels start.
#pragma once

#include "base/function_ref.h"
#include "events/events.h"
#include "team/team.h"

namespace gantry::team {

/// The teams construct, by the clauses that the calling thread has noted.
void run_league(const Body& body, const abi::Location* where, events::Caller caller);

/// Runs the teams that fall to one of a league's threads.
void run_share_of_league(Member& self);

struct KernelShape {
  int device;
  int thread_limit;             ///< 0 for none.
  size_t dynamic_shared_bytes;  ///< For each team.
  uint64_t trip_count;          ///< Of the loop that its teams share; 0 if there is none.
  const void* code;             ///< For tools, like the next.
  uint32_t* granted_teams;      ///< Unless null, receives the size of its league.
};

/// Calls the host's version of a target region, whose constructs must not bind to the caller's
/// team.
void run_outside_team(base::FunctionRef<void()> region);

/// Calls `kernel` as the initial thread of a new contention group.
void run_as_initial_thread(const KernelShape& shape, base::FunctionRef<void()> kernel);

}  // namespace gantry::team
