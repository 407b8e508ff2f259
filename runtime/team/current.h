// Where the calling thread is. Any of these makes it an initial thread if it is new to the runtime.
#pragma once

#include "base/icvs.h"
#include "task/arena.h"
#include "team/affinity_format.h"
#include "team/placement.h"
#include "team/root.h"
#include "team/team.h"

namespace gantry::team {

inline Member& current() {
  if (task::running.seat == nullptr) [[unlikely]] {
    adopt_this_thread();
  }
  return static_cast<Member&>(*task::running.seat);
}

inline task::Task& current_task() {
  current();
  return *task::running.task;
}

inline base::Icvs& icvs() { return current_task().icvs; }

inline Placement placement() { return current().placement; }

/// The calling thread's ancestor at a nesting level, or null if there is no such level.
inline const Member* ancestor(int level) {
  const Member* member = &current();
  if (level < 0 || level > member->team().region().level) return nullptr;
  while (member->team().region().level > level) member = member->team().region().parent;
  return member;
}

inline AffinityFacts affinity_facts() {
  const Member& self = current();
  const Region& region = self.team().region();
  return {.team_number = region.group->team_number,
          .team_count = region.group->team_count,
          .level = region.level,
          .thread_number = static_cast<int>(self.index),
          .thread_count = static_cast<int>(self.team().size()),
          .ancestor_thread_number =
              region.parent != nullptr ? static_cast<int>(region.parent->index) : -1};
}

}  // namespace gantry::team
