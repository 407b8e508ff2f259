// Cancellation.
#pragma once

#include "abi/loops.h"
#include "team/team.h"

namespace gantry::team {

/// Cancels the innermost construct of that kind. Returns false if cancellation is off.
bool cancel(Member& self, abi::CancelKind kind);

/// A cancellation point: whether the calling thread is to leave that construct.
bool is_cancelled(const Member& self, abi::CancelKind kind);

}  // namespace gantry::team
