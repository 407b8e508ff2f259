#include "team/cancel.h"

#include "base/settings.h"
#include "task/group.h"

namespace gantry::team {

bool cancel(Member& self, abi::CancelKind kind) {
  if (!base::settings().cancellation) return false;
  Team& team = self.team();
  switch (kind) {
    case abi::CancelKind::kParallel:
      team.is_cancelled.store(true);
      team.bell().ring();
      return true;
    case abi::CancelKind::kLoop:
    case abi::CancelKind::kSections:
      team.cancel_work(self);
      return true;
    case abi::CancelKind::kTaskgroup:
      break;
  }
  task::Group* group = task::running.task->group;
  if (group != nullptr) group->is_cancelled.store(true);
  return group != nullptr;
}

bool is_cancelled(const Member& self, abi::CancelKind kind) {
  if (!base::settings().cancellation) return false;
  if (kind == abi::CancelKind::kParallel) return self.team().is_cancelled.load();
  if (kind == abi::CancelKind::kTaskgroup) return task::is_cancelled(*task::running.task);
  return self.team().work_is_cancelled(self);
}

}  // namespace gantry::team
