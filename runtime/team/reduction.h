// Combining the threads' partial results at the end of a construct.
#pragma once

#include "team/team.h"

namespace gantry::team {

/// Folds the partial results at `from` into those at `into`.
using Combiner = void (*)(void* into, void* from);

/// Returns whether the calling thread is now to fold `partial` into the shared variables and then
/// call end_reduction(). If not, another thread has taken its results.
bool begin_reduction(Member& self, void* partial, Combiner combine, const events::Reduction& event);
void end_reduction(Member& self, const events::Reduction& event);

}  // namespace gantry::team
