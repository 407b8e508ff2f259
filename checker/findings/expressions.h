// Guessing from a line of the user's source what an access goes through. It is only for reports.
#pragma once

#include <string>

#include "checker/findings/finding.h"

namespace gantry::check {

/// The variable or member that an access at `place` goes through, such as "grid.cells" for
/// `grid.cells[i] = 0`. Nothing if the text does not tell.
std::string variable_at(const Place& place);

}  // namespace gantry::check
