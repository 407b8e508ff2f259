// Invariants that cost too much to check in a release. The debug and sanitizer builds check them.
#pragma once

#include "base/diagnostics.h"

/// `message` says what is wrong if `condition` is false. A release does not evaluate either.
#define GANTRY_ASSERT(condition, message) \
  (!GANTRY_ASSERTIONS || (condition) ? void() : ::gantry::base::impossible(message))
