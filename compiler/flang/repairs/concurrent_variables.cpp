// For `do concurrent` on a device, Flang gives each thread its own copy of every scalar, and shares
// every array. So a `reduce` or an assignment is lost, and iterations meet in an array that each
// uses as a temporary. Here what each iteration defines is its own, and the rest is shared.
#include "compiler/flang/maps.h"
#include "compiler/flang/repairs.h"

namespace gantry::flang {

using namespace mlir;

namespace {

/// Unlike a directive's, its maps have mangled names.
bool is_from_do_concurrent(const Mapped& mapped) {
  return omp::MapInfoOp(mapped.map).getName().value_or("").starts_with("_Q");
}

/// Whether the use assigns the whole variable, in every iteration of `loop`.
bool always_defines(OpOperand& use, omp::LoopNestOp loop) {
  return isa<hlfir::AssignOp>(use.getOwner()) && may_write(use) &&
         use.get().getDefiningOp<hlfir::DeclareOp>() &&
         use.getOwner()->getBlock() == &loop.getRegion().front();
}

/// An iteration that has changed its copy hands it back, since it may be the only one that does.
void copy_in_and_out(Value shared, Value own, omp::LoopNestOp loop) {
  const Location where = loop.getLoc();
  fir::FirOpBuilder builder = builder_at(own.getDefiningOp()->getNextNode());
  const Type bits = builder.getIntegerType(
      fir::getTypeSizeAndAlignmentOrCrash(where, fir::unwrapRefType(own.getType()),
                                          DataLayout::closest(loop), builder.getKindMap())
          .first *
      CHAR_BIT);
  shared = builder.createConvert(where, builder.getRefType(bits), shared);
  own = builder.createConvert(where, builder.getRefType(bits), own);
  omp::AtomicReadOp::create(builder, where, shared, own, bits, /*hint=*/0,
                            /*memory_order=*/nullptr);
  const Value before = fir::LoadOp::create(builder, where, own);
  for (omp::YieldOp end : loop.getRegion().getOps<omp::YieldOp>()) {
    builder.setInsertionPoint(end);
    const Value after = fir::LoadOp::create(builder, where, own);
    builder
        .genIfThen(where,
                   arith::CmpIOp::create(builder, where, arith::CmpIPredicate::ne, before, after))
        .genThen([&] {
          omp::AtomicWriteOp::create(builder, where, shared, after, /*hint=*/0,
                                     /*memory_order=*/nullptr);
        })
        .end();
  }
}

void repair(const Mapped& mapped, omp::LoopNestOp loop) {
  const SmallVector<OpOperand*> uses = uses_of(mapped.inside);
  const auto is_reduced = [](OpOperand* use) { return isa<omp::TeamsOp>(use->getOwner()); };
  if (any_of(uses, is_reduced)) return map_by_reference(mapped.map, MapFlags::to | MapFlags::from);

  const auto is_read = [](OpOperand* use) {
    return !may_write(*use) || !isa<hlfir::AssignOp>(use->getOwner());
  };
  if (any_of(uses, [&](OpOperand* use) { return always_defines(*use, loop); }) &&
      any_of(uses, is_read)) {
    localise(mapped.inside, loop.getRegion());
  } else if (is_by_value(mapped.map) &&
             any_of(uses, [](OpOperand* use) { return may_write(*use); })) {
    map_by_reference(mapped.map, MapFlags::to | MapFlags::from);
    if (const Value own = localise(mapped.inside, loop.getRegion()))
      copy_in_and_out(mapped.inside, own, loop);
  }
}

}  // namespace

void concurrent_variables(ModuleOp module) {
  for (const omp::TargetOp region : all<omp::TargetOp>(module)) {
    const SmallVector<omp::LoopNestOp> loops = all<omp::LoopNestOp>(region);
    for (const Mapped& mapped : mapped_by(region)) {
      if (is_from_do_concurrent(mapped)) repair(mapped, loops.back());
    }
  }
}

}  // namespace gantry::flang
