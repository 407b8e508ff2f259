#include "team/league_size.h"

#include <algorithm>
#include <array>
#include <atomic>

namespace gantry::team {
namespace {

constexpr int kTeamsPerThread = 8;
constexpr int kLaunchesBetweenTrials = 64;
constexpr base::Nanoseconds kWorthBalancing = 100 * base::kMicrosecond;

/// Relaxed throughout: any mixture of values gives a valid league.
struct History {
  std::atomic<base::AnyFunction> body;
  std::atomic<int> coarse_launches_left;
};

/// A region keeps its record for good. Those that find none free are never cut finely.
History* history_of(base::AnyFunction body) {
  constexpr size_t kProbes = 8;
  static constinit std::array<History, 1024> histories{};
  const size_t first = reinterpret_cast<uintptr_t>(body) / 16;
  for (size_t i = first; i < first + kProbes; ++i) {
    History& history = histories[i % histories.size()];
    base::AnyFunction owner = history.body.load(std::memory_order_relaxed);
    if (owner == nullptr && history.body.compare_exchange_strong(owner, body)) return &history;
    if (owner == body) return &history;
  }
  return nullptr;
}

bool is_due_for_fine_cut(base::AnyFunction body) {
  History* history = history_of(body);
  if (history == nullptr) return false;
  const int left = history->coarse_launches_left.load(std::memory_order_relaxed);
  history->coarse_launches_left.store(left > 0 ? left - 1 : kLaunchesBetweenTrials,
                                      std::memory_order_relaxed);
  return left == 0;
}

}  // namespace

int choose_league_size(base::AnyFunction body, uint64_t trip_count, int threads) {
  if (trip_count == 0 || threads == 1) return threads;
  // Threads for which a short loop has no team are left to the parallel regions inside it.
  const int most = is_due_for_fine_cut(body) ? threads * kTeamsPerThread : threads;
  return static_cast<int>(std::min<uint64_t>(trip_count, most));
}

void note_league_share(base::AnyFunction body, int teams_run, base::Nanoseconds time) {
  if (teams_run <= kTeamsPerThread + 1 || time < kWorthBalancing) return;
  if (History* history = history_of(body))
    history->coarse_launches_left.store(0, std::memory_order_relaxed);
}

}  // namespace gantry::team
