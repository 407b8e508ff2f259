// Flang takes the private copy of an array from the heap, even if it knows the size, unless it is
// told that it compiles for a GPU. The plugin does not tell it, and a GPU's heap cannot serve all
// threads.
#include "compiler/flang/repairs.h"

namespace gantry::flang {

using namespace mlir;

namespace {

/// `start` makes a copy of `type`, and `end` frees it.
void move_to_stack(Type type, Region& start, Region& end) {
  const auto descriptor = dyn_cast<fir::BoxType>(fir::unwrapRefType(type));
  if (!descriptor || !isa<fir::SequenceType>(descriptor.getEleTy()) ||
      fir::hasDynamicSize(descriptor.getEleTy()) ||
      !fir::isa_trivial(fir::unwrapSequenceType(descriptor.getEleTy())))
    return;
  for (fir::AllocMemOp block : all<fir::AllocMemOp>(start.getParentOp())) {
    fir::FirOpBuilder builder = builder_at(block);
    if (!block.getShape().empty()) return;
    block.replaceAllUsesWith(
        builder.createConvert(block.getLoc(), block.getType(),
                              fir::AllocaOp::create(builder, block.getLoc(), block.getInType())));
    block.erase();
    end.dropAllReferences();
    end.getBlocks().clear();
  }
}

}  // namespace

void private_temporaries(ModuleOp module) {
  for (omp::PrivateClauseOp clause : module.getOps<omp::PrivateClauseOp>())
    move_to_stack(clause.getType(), clause.getInitRegion(), clause.getDeallocRegion());
  for (omp::DeclareReductionOp recipe : module.getOps<omp::DeclareReductionOp>())
    move_to_stack(recipe.getType(), recipe.getInitializerRegion(), recipe.getCleanupRegion());
}

}  // namespace gantry::flang
