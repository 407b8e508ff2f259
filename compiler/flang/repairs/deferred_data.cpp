// Flang cannot compile `depend` on a data construct, and a deferred construct reads descriptors and
// private values from a frame that may have returned by then. OpenMP lets any task run at once, so
// such a construct does, after it has waited for its dependences.
#include "compiler/flang/maps.h"
#include "compiler/flang/repairs.h"

namespace gantry::flang {

using namespace mlir;

namespace {

bool reads_the_frame(OperandRange maps) {
  return any_of(maps, [](Value value) {
    const auto map = value.getDefiningOp<omp::MapInfoOp>();
    return descriptor_copy_of(map) || (has(map, MapFlags::priv) && has(map, MapFlags::to));
  });
}

template <class Construct>
void wait_for_dependences(Construct construct) {
  fir::FirOpBuilder builder = builder_at(construct);
  const Location where = construct.getLoc();
  omp::TaskOperands clauses;
  clauses.ifExpr = builder.createBool(where, false);
  append_range(clauses.dependVars, construct.getDependVars());
  append_range(clauses.dependKinds, *construct.getDependKinds());
  builder.createBlock(&omp::TaskOp::create(builder, where, clauses).getRegion());
  omp::TerminatorOp::create(builder, where);
  construct.getDependVarsMutable().clear();
  construct.removeDependKindsAttr();
}

template <class Construct>
void repair_each(ModuleOp module) {
  for (Construct construct : all<Construct>(module)) {
    const bool must_wait =
        !std::is_same_v<Construct, omp::TargetOp> && !construct.getDependVars().empty();
    if (must_wait) wait_for_dependences(construct);
    if (must_wait || reads_the_frame(construct.getMapVars())) construct.setNowait(false);
  }
}

}  // namespace

void deferred_data(ModuleOp module) {
  repair_each<omp::TargetOp>(module);
  repair_each<omp::TargetEnterDataOp>(module);
  repair_each<omp::TargetExitDataOp>(module);
  repair_each<omp::TargetUpdateOp>(module);
}

}  // namespace gantry::flang
