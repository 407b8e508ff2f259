#include "team/clause_limits.h"

#include <array>
#include <atomic>

#include "base/diagnostics.h"

namespace gantry::team {

void warn_of_limit(Limited clause, int value) {
  static constexpr std::array kNames{"num_threads", "num_teams", "thread_limit"};
  static constinit std::array<std::atomic<bool>, kNames.size()> has_warned{};
  const auto index = static_cast<size_t>(clause);
  if (has_warned[index].exchange(true)) return;
  if (value < 0) {
    base::warn("%s(%d) is ignored: the value must be at least 1", kNames[index], value);
  } else {
    base::warn("%s(%d): a team has at most %d threads", kNames[index], value, base::kMaxThreads);
  }
}

}  // namespace gantry::team
