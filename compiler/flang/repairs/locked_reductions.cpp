// Flang's code for a reduction on a GPU passes a descriptor from lane to lane as if it were the
// data, and cannot take a complex number. On a CPU it gives all teams one private copy. Here such a
// variable is made private, and each copy is combined into the original under a lock.
#include <mlir/IR/IRMapping.h>

#include "compiler/flang/repairs.h"

namespace gantry::flang {

using namespace mlir;

namespace {

/// Puts a copy of `region` at the builder's place, and returns what it yields.
Value expand(fir::FirOpBuilder& builder, Region& region, ValueRange arguments) {
  IRMapping values;
  values.map(region.getArguments(), arguments);
  for (Operation& operation : region.front().without_terminator()) builder.clone(operation, values);
  Operation* end = region.front().getTerminator();
  return end->getNumOperands() == 0 ? Value() : values.lookupOrDefault(end->getOperand(0));
}

struct Reduction {
  omp::DeclareReductionOp recipe;
  Value original;
  bool is_by_reference;

  Value make_copy(fir::FirOpBuilder& builder) {
    const Location where = original.getLoc();
    if (is_by_reference)
      return expand(builder, recipe.getInitializerRegion(),
                    {original, expand(builder, recipe.getAllocRegion(), {})});
    const Value copy = fir::AllocaOp::create(builder, where, recipe.getType());
    fir::StoreOp::create(builder, where,
                         expand(builder, recipe.getInitializerRegion(),
                                {fir::UndefOp::create(builder, where, recipe.getType())}),
                         copy);
    return copy;
  }

  void combine(fir::FirOpBuilder& builder, Value copy) {
    const Location where = original.getLoc();
    call(builder, where, "__gantry_begin_combining", {}, {});
    if (is_by_reference) {
      expand(builder, recipe.getReductionRegion(), {original, copy});
    } else {
      const Value result = expand(builder, recipe.getReductionRegion(),
                                  {fir::LoadOp::create(builder, where, original),
                                   fir::LoadOp::create(builder, where, copy)});
      fir::StoreOp::create(builder, where, result, original);
    }
    call(builder, where, "__gantry_end_combining", {}, {});
    if (!recipe.getCleanupRegion().empty()) expand(builder, recipe.getCleanupRegion(), copy);
  }
};

/// Returns the private copy.
Value lower_within(Operation* construct, Reduction reduction) {
  Region& region = construct->getRegion(0);
  fir::FirOpBuilder builder = builder_at(&region.front().front());
  const Value copy = reduction.make_copy(builder);
  for (const omp::TerminatorOp end : region.getOps<omp::TerminatorOp>()) {
    builder.setInsertionPoint(end);
    reduction.combine(builder, copy);
  }
  return copy;
}

Value lower_around(omp::WsloopOp loop, Reduction reduction) {
  const bool is_distributed = isa<omp::DistributeOp>(loop->getParentOp());
  Operation* whole = is_distributed ? loop->getParentOp() : loop;
  fir::FirOpBuilder builder = builder_at(whole);
  const Value copy = reduction.make_copy(builder);
  builder.setInsertionPointAfter(whole);
  reduction.combine(builder, copy);
  if (!is_distributed && !loop.getNowait()) omp::BarrierOp::create(builder, loop.getLoc());
  return copy;
}

template <class Construct>
void repair(Construct construct, bool is_gpu) {
  if (construct.getReductionVars().empty()) return;
  SmallVector<Attribute> recipes(construct.getReductionSyms()->getValue());
  SmallVector<bool> by_reference(construct.getReductionByref().value_or(ArrayRef<bool>()));
  by_reference.resize(recipes.size());
  const unsigned first =
      cast<omp::BlockArgOpenMPOpInterface>(construct.getOperation()).getReductionBlockArgsStart();
  for (size_t i = recipes.size(); i-- > 0;) {
    Reduction reduction{.recipe = SymbolTable::lookupNearestSymbolFrom<omp::DeclareReductionOp>(
                            construct, cast<SymbolRefAttr>(recipes[i])),
                        .original = construct.getReductionVars()[i],
                        .is_by_reference = by_reference[i]};
    if (is_gpu && !reduction.is_by_reference &&
        isa<IntegerType, FloatType, fir::LogicalType>(reduction.recipe.getType()))
      continue;
    Value copy = reduction.original;  // A GPU's thread has no lanes of its own for `simd`.
    if constexpr (std::is_same_v<Construct, omp::WsloopOp>) {
      copy = lower_around(construct, reduction);
    } else if constexpr (!std::is_same_v<Construct, omp::SimdOp>) {
      copy = lower_within(construct, reduction);
    }
    construct.getRegion().getArgument(first + i).replaceAllUsesWith(copy);
    construct.getRegion().eraseArgument(first + i);
    construct.getReductionVarsMutable().erase(i);
    recipes.erase(recipes.begin() + i);
    by_reference.erase(by_reference.begin() + i);
  }
  construct.setReductionSymsAttr(recipes.empty() ? ArrayAttr()
                                                 : ArrayAttr::get(construct.getContext(), recipes));
  construct.setReductionByrefAttr(
      recipes.empty() ? DenseBoolArrayAttr()
                      : DenseBoolArrayAttr::get(construct.getContext(), by_reference));
}

}  // namespace

void locked_reductions(ModuleOp module) {
  const bool is_gpu = cast<omp::OffloadModuleInterface>(module.getOperation()).getIsGPU();
  if (is_gpu) {
    for (const omp::SimdOp construct : all<omp::SimdOp>(module)) repair(construct, is_gpu);
    for (const omp::WsloopOp construct : all<omp::WsloopOp>(module)) repair(construct, is_gpu);
    for (const omp::ParallelOp construct : all<omp::ParallelOp>(module)) repair(construct, is_gpu);
  }
  for (const omp::TeamsOp construct : all<omp::TeamsOp>(module)) repair(construct, is_gpu);
}

}  // namespace gantry::flang
