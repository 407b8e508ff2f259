// An `if` without a modifier applies to `target` and to the `parallel` that is combined with it.
// Flang tests it again in the kernel, which runs only if it is true, and so the kernel has to be
// ready for a region of one thread.
#include "compiler/flang/repairs.h"

namespace gantry::flang {

using namespace mlir;

namespace {

/// Whether two values come from one expression, once outside a target region and once inside.
bool are_alike(Value outside, Value inside) {
  Operation* one = outside.getDefiningOp();
  Operation* other = inside.getDefiningOp();
  if (one == nullptr || other == nullptr || one->getName() != other->getName()) return false;
  if (auto variable = dyn_cast<hlfir::DeclareOp>(one))
    return variable.getUniqName() == cast<hlfir::DeclareOp>(other).getUniqName();
  return one->getNumRegions() == 0 && one->getAttrDictionary() == other->getAttrDictionary() &&
         llvm::equal(one->getOperands(), other->getOperands(), are_alike);
}

}  // namespace

void repeated_condition(ModuleOp module) {
  for (omp::ParallelOp region : all<omp::ParallelOp>(module)) {
    auto kernel = region->getParentOfType<omp::TargetOp>();
    if (kernel && kernel.getLoc() == region.getLoc() && kernel.getIfExpr() && region.getIfExpr() &&
        are_alike(kernel.getIfExpr(), region.getIfExpr()))
      region.getIfExprMutable().clear();
  }
}

}  // namespace gantry::flang
