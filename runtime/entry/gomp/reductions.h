// Task reductions, whose copies GCC's code initialises and combines by itself.
#pragma once

#include "abi/gcc.h"
#include "events/events.h"

namespace gantry::entry::gomp {

/// Makes a copy of the variables for each thread of the current team.
void make_copies(abi::gcc::Reductions& reductions);

/// For a worksharing construct, where each thread has `reductions` of its own: opens a taskgroup
/// with them, and gives them the same copies as the other threads'.
void begin_shared_reductions(abi::gcc::Reductions& reductions, events::Caller caller);

}  // namespace gantry::entry::gomp
