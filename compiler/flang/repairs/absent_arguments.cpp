// Flang maps an absent optional array through a descriptor that it has never written, and the
// region then takes the array for present. It reads an absent scalar to pass it by value. Here both
// are absent in the region too.
#include <mlir/Dialect/LLVMIR/LLVMDialect.h>

#include "compiler/flang/maps.h"
#include "compiler/flang/repairs.h"

namespace gantry::flang {

using namespace mlir;

namespace {

/// A descriptor's third word has its version, which is never zero.
constexpr int kVersionWord = 2;

void clear(fir::AllocaOp copy) {
  fir::FirOpBuilder builder = builder_at(copy->getNextNode());
  const Location where = copy.getLoc();
  const Value address =
      builder.createConvert(where, builder.getType<LLVM::LLVMPointerType>(), copy);
  LLVM::MemsetOp::create(builder, where, address,
                         builder.createIntegerConstant(where, builder.getI8Type(), 0),
                         builder.createIntegerConstant(where, builder.getI64Type(),
                                                       (kVersionWord + 1) * sizeof(int64_t)),
                         /*isVolatile=*/false);
}

void keep_if(fir::FirOpBuilder& builder, Value is_present, BlockArgument inside) {
  const Location where = inside.getLoc();
  const Value chosen = arith::SelectOp::create(
      builder, where, is_present, inside, fir::AbsentOp::create(builder, where, inside.getType()));
  inside.replaceUsesWithIf(chosen,
                           [](OpOperand& use) { return isa<hlfir::DeclareOp>(use.getOwner()); });
}

/// `inside` is a descriptor, or the address of a pointer's or an allocatable's.
void make_absent_if_cleared(BlockArgument inside) {
  if (!is_optional(inside) || !isa<fir::BaseBoxType>(fir::unwrapRefType(inside.getType()))) return;
  fir::FirOpBuilder builder = builder_at(&inside.getOwner()->front());
  const Location where = inside.getLoc();
  Value sign;
  if (isa<fir::BaseBoxType>(inside.getType())) {
    sign = fir::BoxAddrOp::create(builder, where, inside);
  } else {
    const Value index = builder.createIntegerConstant(where, builder.getIndexType(), kVersionWord);
    const Value words = builder.createConvert(
        where, builder.getRefType(fir::SequenceType::get({kVersionWord + 1}, builder.getI64Type())),
        inside);
    sign = fir::LoadOp::create(
        builder, where,
        fir::CoordinateOp::create(builder, where, builder.getRefType(builder.getI64Type()), words,
                                  index));
  }
  keep_if(builder, builder.genIsNotNullAddr(where, sign), inside);
}

/// Flang reads the extents of an absent allocatable for some maps, which then do not use them.
void read_safely(fir::LoadOp load) {
  auto variable = load.getMemref().getDefiningOp<fir::FortranVariableOpInterface>();
  if (!variable || !variable.isOptional() || !isa<fir::BaseBoxType>(load.getType()) ||
      !all_of(load->getUsers(), llvm::IsaPred<fir::BoxDimsOp>))
    return;
  fir::FirOpBuilder builder = builder_at(load);
  const Location where = load.getLoc();
  const Value is_present =
      fir::IsPresentOp::create(builder, where, builder.getI1Type(), load.getMemref());
  load.getMemrefMutable().assign(
      arith::SelectOp::create(builder, where, is_present, load.getMemref(),
                              builder.createTemporary(where, load.getType())));
}

/// And those of an absent array of assumed shape.
void measure_safely(fir::BoxDimsOp extents) {
  auto variable = extents.getVal().getDefiningOp<fir::FortranVariableOpInterface>();
  if (!variable || !variable.isOptional() ||
      none_of(extents->getUsers(), llvm::IsaPred<omp::MapBoundsOp>))
    return;
  fir::FirOpBuilder builder = builder_at(extents);
  const Location where = extents.getLoc();
  const Value array = extents.getVal();
  extents->replaceAllUsesWith(
      builder
          .genIfOp(where, extents.getResultTypes(),
                   fir::IsPresentOp::create(builder, where, builder.getI1Type(), array),
                   /*withElseRegion=*/true)
          .genThen(
              [&] { fir::ResultOp::create(builder, where, builder.clone(*extents)->getResults()); })
          .genElse([&] {
            fir::ResultOp::create(
                builder, where,
                SmallVector<Value>(extents.getNumResults(), builder.createIntegerConstant(
                                                                where, builder.getIndexType(), 0)));
          })
          .getResults());
  extents.erase();
}

/// Under `use_device_ptr`, a C pointer is a new variable.
void keep_absent_pointers(omp::TargetDataOp region) {
  const auto arguments =
      cast<omp::BlockArgOpenMPOpInterface>(region.getOperation()).getUseDevicePtrBlockArgs();
  for (auto [variable, inside] : zip(region.getUseDevicePtrVars(), arguments)) {
    if (!is_optional(inside)) continue;
    fir::FirOpBuilder builder = builder_at(&inside.getOwner()->front());
    const Value outside = variable.getDefiningOp<omp::MapInfoOp>().getVarPtr();
    keep_if(builder,
            fir::IsPresentOp::create(builder, inside.getLoc(), builder.getI1Type(), outside),
            inside);
  }
}

}  // namespace

void absent_arguments(ModuleOp module) {
  for (const func::FuncOp function : module.getOps<func::FuncOp>()) {
    if (all<omp::MapInfoOp>(function).empty()) continue;
    llvm::for_each(all<fir::LoadOp>(function), read_safely);
    llvm::for_each(all<fir::BoxDimsOp>(function), measure_safely);
  }
  const auto is_conditional = [](Operation* user) {
    return isa<fir::StoreOp>(user) && isa<fir::IfOp>(user->getParentOp());
  };
  llvm::SetVector<fir::AllocaOp> copies;
  for (const omp::MapInfoOp map : all<omp::MapInfoOp>(module)) {
    const fir::AllocaOp copy = descriptor_copy_of(map);
    if (copy && any_of(copy->getUsers(), is_conditional)) copies.insert(copy);
  }
  for (const fir::AllocaOp copy : copies) clear(copy);

  for (omp::TargetOp region : all<omp::TargetOp>(module)) {
    for (const Mapped& mapped : mapped_by(region)) {
      if (is_by_value(mapped.map) && is_optional(mapped.inside))
        map_by_reference(mapped.map, MapFlags::priv | MapFlags::to);
    }
    llvm::for_each(region.getRegion().getArguments(), make_absent_if_cleared);
  }
  for (omp::TargetDataOp region : all<omp::TargetDataOp>(module)) {
    llvm::for_each(region.getRegion().getArguments(), make_absent_if_cleared);
    keep_absent_pointers(region);
  }
}

}  // namespace gantry::flang
