// A scalar that no clause names is private to the target region, and shared by all the threads in
// it. Flang passes it by value, so on a GPU each thread or team changes a copy of its own. Such a
// scalar gets one copy in the device's memory instead.
#include "compiler/flang/maps.h"
#include "compiler/flang/repairs.h"

namespace gantry::flang {

using namespace mlir;

void shared_scalars(ModuleOp module) {
  const auto may_be_seen_by_others = [](OpOperand* use) {
    Operation* user = use->getOwner();
    return may_write(*use) &&
           (isa<omp::TeamsOp, omp::ParallelOp>(user) || user->getParentOfType<omp::TeamsOp>() ||
            user->getParentOfType<omp::ParallelOp>());
  };
  for (const omp::TargetOp region : all<omp::TargetOp>(module)) {
    for (const Mapped& mapped : mapped_by(region)) {
      if (is_by_value(mapped.map) && has(mapped.map, MapFlags::implicit) &&
          any_of(uses_of(mapped.inside), may_be_seen_by_others))
        map_by_reference(mapped.map, MapFlags::priv | MapFlags::to);
    }
  }
}

}  // namespace gantry::flang
