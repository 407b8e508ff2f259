#include "team/reduction.h"

#include "base/settings.h"
#include "events/listener.h"
#include "task/scheduler.h"

// In a small team each thread folds its own results in, under a lock. The compiler also offers
// atomic updates, but the runtime cannot see whether that means one update or one for each element
// of a large array.

namespace gantry::team {
namespace {

bool uses_tree(const Team& team) {
  const base::Settings& settings = base::settings();
  // In a cancelled region a partner might never come.
  if (settings.cancellation) return false;
  return team.size() > sync::Barrier::kFanIn || settings.reduces_in_order;
}

/// Null if no other thread can be folding into the same variables.
base::Lock* lock_for(Team& team) {
  if (base::Lock* league_lock = team.region().group->league_lock) return league_lock;
  return team.size() == 1 || uses_tree(team) ? nullptr : &team.reduction_lock();
}

/// A binomial tree. Returns true to thread 0, which ends up with everything. Waiters run
/// tasks, since the thread that they wait for may be producing them for the whole team.
bool gather(Member& self, void* partial, Combiner combine, const events::Reduction& event) {
  Team& team = self.team();
  base::Bell& bell = team.bell();
  for (uint32_t step = 1; (self.index & step) == 0 && self.index + step < team.size(); step *= 2) {
    std::atomic<void*>& offered = team.member(self.index + step).partial_result;
    task::help_until(base::Wait::kBarrier, [&] { return offered.load() != nullptr; });
    events::during(event, [&] { combine(partial, offered.load()); });
    offered.store(nullptr);
    bell.ring();
  }
  if (self.index == 0) return true;
  self.partial_result.store(partial);
  bell.ring();
  // The results are on this thread's stack.
  task::help_until(base::Wait::kBarrier, [&] { return self.partial_result.load() == nullptr; });
  return false;
}

}  // namespace

bool begin_reduction(Member& self, void* partial, Combiner combine,
                     const events::Reduction& event) {
  if (uses_tree(self.team()) && !gather(self, partial, combine, event)) return false;
  if (base::Lock* lock = lock_for(self.team())) lock->lock();
  events::raise(events::Moment::kBegin, event);
  return true;
}

void end_reduction(Member& self, const events::Reduction& event) {
  events::raise(events::Moment::kEnd, event);
  if (base::Lock* lock = lock_for(self.team())) lock->unlock();
}

}  // namespace gantry::team
