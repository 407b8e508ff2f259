// Findings that one change would mend.
#pragma once

#include <span>
#include <vector>

#include "checker/findings/finding.h"

namespace gantry::command {

using Cause = std::vector<const check::Finding*>;

/// Those of one check belong together if they are about one variable, or about variables that one
/// directive has mapped. All keep the order in which they were first seen.
std::vector<Cause> group_by_cause(std::span<const check::Finding> findings);

}  // namespace gantry::command
