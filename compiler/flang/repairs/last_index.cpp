// The variable of a `loop` construct has its last value afterwards, as that of a `do` has. Flang
// makes such a loop a `simd` with a private variable, and forgets the value.
#include "compiler/flang/maps.h"
#include "compiler/flang/repairs.h"

namespace gantry::flang {

using namespace mlir;

namespace {

/// The original of the private variable that takes the values of `index`, or null.
Value original_of(Value index, omp::SimdOp simd) {
  const auto copies =
      cast<omp::BlockArgOpenMPOpInterface>(simd.getOperation()).getPrivateBlockArgs();
  for (auto [original, copy] : zip(simd.getPrivateVars(), copies)) {
    for (OpOperand* use : uses_of(copy)) {
      auto assignment = dyn_cast<hlfir::AssignOp>(use->getOwner());
      if (assignment && assignment.getRhs() == index &&
          assignment->getParentOp() == simd.getWrappedLoop())
        return original;
    }
  }
  return {};
}

}  // namespace

void last_index(ModuleOp module) {
  for (omp::SimdOp simd : all<omp::SimdOp>(module)) {
    // With other threads around it, the original may be one that they share.
    if (simd.isComposite() || simd->getParentOfType<omp::ParallelOp>() ||
        simd->getParentOfType<omp::TeamsOp>())
      continue;
    auto loop = cast<omp::LoopNestOp>(simd.getWrappedLoop());
    fir::FirOpBuilder builder = builder_at(simd->getNextNode());
    const Location where = simd.getLoc();
    for (auto [index, first, last, step] : zip(loop.getIVs(), loop.getLoopLowerBounds(),
                                               loop.getLoopUpperBounds(), loop.getLoopSteps())) {
      const Value original = original_of(index, simd);
      if (!original) continue;
      const Value span = arith::AddIOp::create(
          builder, where, arith::SubIOp::create(builder, where, last, first), step);
      const Value count = fir::factory::genMaxWithZero(
          builder, where, arith::DivSIOp::create(builder, where, span, step));
      const Value past = arith::AddIOp::create(builder, where, first,
                                               arith::MulIOp::create(builder, where, count, step));
      hlfir::AssignOp::create(builder, where, past, original);
    }
  }
}

}  // namespace gantry::flang
