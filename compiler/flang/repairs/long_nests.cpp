// Flang counts the iterations of a collapsed nest in the type of its indices, so a nest with 2^32
// of them runs only a few. Here they are counted in 64 bits.
#include "compiler/flang/repairs.h"

namespace gantry::flang {

using namespace mlir;

namespace {

/// The host evaluates the bounds of a kernel's loop outside the region, and must pass them as they
/// are.
Value widened(Value bound, Operation* place) {
  const auto argument = dyn_cast<BlockArgument>(bound);
  auto region =
      argument ? dyn_cast<omp::TargetOp>(argument.getOwner()->getParentOp()) : omp::TargetOp();
  fir::FirOpBuilder builder = builder_at(region ? region : place);
  if (!region) return builder.createConvert(place->getLoc(), builder.getI64Type(), bound);

  const unsigned index =
      argument.getArgNumber() -
      cast<omp::BlockArgOpenMPOpInterface>(region.getOperation()).getHostEvalBlockArgsStart();
  OpOperand& outside = region.getHostEvalVarsMutable()[index];
  outside.set(builder.createConvert(place->getLoc(), builder.getI64Type(), outside.get()));
  const Type narrow = bound.getType();
  bound.setType(builder.getI64Type());
  for (OpOperand& use : make_early_inc_range(bound.getUses())) {
    if (isa<omp::LoopNestOp>(use.getOwner())) continue;
    builder.setInsertionPoint(use.getOwner());
    use.set(builder.createConvert(place->getLoc(), narrow, bound));
  }
  return bound;
}

}  // namespace

void long_nests(ModuleOp module) {
  for (omp::LoopNestOp loop : all<omp::LoopNestOp>(module)) {
    const Type narrow = loop.getIVs().front().getType();
    if (loop.getNumLoops() < 2 || !narrow.isInteger() || narrow.getIntOrFloatBitWidth() >= 64 ||
        loop.getTileSizes())
      continue;
    Operation* outermost = loop;
    while (isa<omp::LoopWrapperInterface>(outermost->getParentOp()))
      outermost = outermost->getParentOp();
    for (OpOperand& bound : loop->getOpOperands()) bound.set(widened(bound.get(), outermost));

    fir::FirOpBuilder builder = builder_at(&loop.getRegion().front().front());
    for (BlockArgument index : loop.getIVs()) {
      const Type type = index.getType();
      index.setType(builder.getI64Type());
      auto truncated = arith::TruncIOp::create(builder, loop.getLoc(), type, index);
      truncated.setOverflowFlags(arith::IntegerOverflowFlags::nsw);
      index.replaceAllUsesExcept(truncated, truncated);
    }
  }
}

}  // namespace gantry::flang
