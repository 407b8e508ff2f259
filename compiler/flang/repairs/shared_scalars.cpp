// A scalar that no clause names is private to the target region, and shared by all the threads in
// it. Flang passes it by value, so on a GPU each thread or team changes a copy of its own. Such a
// scalar gets one copy in the device's memory instead.
//
// One that a loop only uses as a temporary should have been private. No valid program can tell if
// it is, and Clang's are, so it becomes private on every device.
#include "compiler/flang/maps.h"
#include "compiler/flang/repairs.h"

namespace gantry::flang {

using namespace mlir;

namespace {

bool is_construct(Operation* operation) { return isa<omp::TeamsOp, omp::ParallelOp>(operation); }

Operation* construct_around(Operation* operation) {
  while (operation != nullptr && !is_construct(operation)) operation = operation->getParentOp();
  return operation;
}

bool synchronises(omp::LoopNestOp loop) {
  return loop
      ->walk([](Operation* operation) {
        auto call = dyn_cast<fir::CallOp>(operation);
        const bool locks = call && call.getCallee() &&
                           call.getCallee()->getLeafReference().getValue().contains("_lock");
        return locks || isa<omp::AtomicReadOp, omp::AtomicWriteOp, omp::AtomicUpdateOp,
                            omp::CriticalOp, omp::OrderedOp, omp::OrderedRegionOp, omp::FlushOp>(
                            operation)
                   ? WalkResult::interrupt()
                   : WalkResult::advance();
      })
      .wasInterrupted();
}

omp::LoopNestOp outermost_loop_around(Operation* operation) {
  omp::LoopNestOp loop;
  while (const auto outer = operation->getParentOfType<omp::LoopNestOp>()) operation = loop = outer;
  return loop;
}

/// The innermost construct around all the uses, if they are a temporary's in one loop.
Operation* owner_of_temporary(ArrayRef<OpOperand*> uses) {
  const omp::LoopNestOp loop = outermost_loop_around(uses.front()->getOwner());
  if (!loop || synchronises(loop)) return nullptr;
  Operation* owner = construct_around(uses.front()->getOwner());
  for (OpOperand* use : uses) {
    Operation* user = use->getOwner();
    if (!loop->isAncestor(user) || isa<fir::CallOp>(user)) return nullptr;
    while (owner != nullptr && !owner->isProperAncestor(user))
      owner = construct_around(owner->getParentOp());
  }
  return owner;
}

void repair(const Mapped& mapped) {
  SmallVector<OpOperand*> uses = uses_of(mapped.inside);
  llvm::erase_if(uses, [](OpOperand* use) { return needs_only_shape(*use); });
  if (none_of(uses, [](OpOperand* use) {
        return may_write(*use) && construct_around(use->getOwner()) != nullptr;
      }))
    return;
  Operation* owner = owner_of_temporary(uses);
  const Value own = owner != nullptr ? localise(mapped.inside, owner->getRegion(0)) : Value();
  if (!own) return map_by_reference(mapped.map, MapFlags::priv | MapFlags::to);
  fir::FirOpBuilder builder = builder_at(own.getDefiningOp()->getNextNode());
  fir::StoreOp::create(builder, own.getLoc(),
                       fir::LoadOp::create(builder, own.getLoc(), mapped.inside), own);
}

}  // namespace

void shared_scalars(ModuleOp module) {
  for (const omp::TargetOp region : all<omp::TargetOp>(module)) {
    for (const Mapped& mapped : mapped_by(region)) {
      if (is_by_value(mapped.map) && has(mapped.map, MapFlags::implicit)) repair(mapped);
    }
  }
}

}  // namespace gantry::flang
