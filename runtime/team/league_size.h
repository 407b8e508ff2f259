// How many teams a kernel's loop gets when the program does not say.
//
// Compiled code cuts the loop into one block for each team, and no schedule clause reaches across
// teams. With a team for each thread, an uneven loop therefore leaves threads idle. Several teams
// for each thread let idle threads steal, but cost a short or even loop time for nothing. So a loop
// is first cut finely, and stays so while that pays; otherwise it is tried again only now and then.
#pragma once

#include <cstdint>

#include "base/call.h"
#include "base/os.h"

namespace gantry::team {

/// For the teams region `body`. A `trip_count` of 0 stands for a region that is not one loop.
int choose_league_size(base::AnyFunction body, uint64_t trip_count, int threads);

/// Says that one thread of `body`'s league ran `teams_run` teams in `time`.
void note_league_share(base::AnyFunction body, int teams_run, base::Nanoseconds time);

}  // namespace gantry::team
