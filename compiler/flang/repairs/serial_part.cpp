// Flang lets every thread of a GPU run a region's serial code if there is one parallel loop in it,
// whatever that code does. It may do so only if the code changes nothing but its own variables, and
// the loop leaves those alone. Other regions are marked for the pass flang_kernels.
#include "compiler/flang/maps.h"
#include "compiler/flang/repairs.h"

namespace gantry::flang {

using namespace mlir;

namespace {

bool is_serial(Operation* operation) { return !operation->getParentOfType<omp::ParallelOp>(); }

bool writes_own_variable(Operation* operation) {
  Value place;
  if (auto store = dyn_cast<fir::StoreOp>(operation)) place = store.getMemref();
  if (auto assignment = dyn_cast<hlfir::AssignOp>(operation)) place = assignment.getLhs();
  if (auto declared = place ? place.getDefiningOp<hlfir::DeclareOp>() : hlfir::DeclareOp())
    place = declared.getMemref();
  return place && place.getDefiningOp<fir::AllocaOp>();
}

bool is_written_in_parallel(Value variable) {
  return any_of(uses_of(variable), [](OpOperand* use) {
    return may_write(*use) &&
           (isa<omp::ParallelOp>(use->getOwner()) || !is_serial(use->getOwner()));
  });
}

bool may_be_repeated(Operation* operation) {
  if (auto variable = dyn_cast<fir::AllocaOp>(operation)) return !is_written_in_parallel(variable);
  if (isa<omp::TargetOp, omp::TeamsOp>(operation))
    return none_of(cast<omp::BlockArgOpenMPOpInterface>(operation).getPrivateBlockArgs(),
                   is_written_in_parallel);
  return isa<omp::ParallelOp, hlfir::DeclareOp, fir::LoadOp, fir::IfOp, fir::BoxDimsOp>(
             operation) ||
         isMemoryEffectFree(operation) || writes_own_variable(operation);
}

}  // namespace

void serial_part(ModuleOp module) {
  for (const omp::TargetOp region : all<omp::TargetOp>(module)) {
    region->walk([&](Operation* operation) {
      if (is_serial(operation) && !may_be_repeated(operation))
        region->setAttr(kGenericAttribute, UnitAttr::get(module.getContext()));
    });
  }
}

}  // namespace gantry::flang
