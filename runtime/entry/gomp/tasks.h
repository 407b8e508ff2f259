// GCC's depend clauses on constructs that make no task of their own.
#pragma once

#include <cstdint>

#include "events/events.h"

namespace gantry::entry::gomp {

enum class Timing : uint8_t { kBlocking, kNowait };

/// Acts as a task with no code and the dependences in `list`, which may be null.
void order_by(const uintptr_t* list, Timing timing, events::Caller caller);

}  // namespace gantry::entry::gomp
