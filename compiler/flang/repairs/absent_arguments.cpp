// Flang maps an absent optional array through a descriptor that it has never written, and the
// region then takes the array for present. It reads an absent scalar to pass it by value. Here both
// reach the region as null addresses.
#include <flang/Optimizer/Builder/MutableBox.h>

#include "compiler/flang/maps.h"
#include "compiler/flang/repairs.h"

namespace gantry::flang {

using namespace mlir;

namespace {

void clear(fir::AllocaOp copy) {
  fir::FirOpBuilder builder = builder_at(copy->getNextNode());
  const Location where = copy.getLoc();
  // The smallest descriptor that can be made for any type is one of bytes.
  const auto array = dyn_cast<fir::SequenceType>(
      fir::unwrapRefType(cast<fir::BaseBoxType>(copy.getInType()).getEleTy()));
  Type bytes = builder.getI8Type();
  if (array) bytes = fir::SequenceType::get(array.getShape(), bytes);
  const Type plain = fir::BoxType::get(fir::HeapType::get(bytes));
  fir::StoreOp::create(builder, where,
                       fir::factory::createUnallocatedBox(builder, where, plain, {}),
                       builder.createConvert(where, builder.getRefType(plain), copy));
}

void make_absent_if_null(Value descriptor, omp::TargetOp region) {
  fir::FirOpBuilder builder = builder_at(&region.getRegion().front().front());
  const Location where = region.getLoc();
  auto address = fir::BoxAddrOp::create(builder, where, descriptor);
  auto chosen = arith::SelectOp::create(builder, where, builder.genIsNotNullAddr(where, address), descriptor,
                                        fir::AbsentOp::create(builder, where, descriptor.getType()));
  descriptor.replaceUsesWithIf(chosen, [](OpOperand& use) { return isa<hlfir::DeclareOp>(use.getOwner()); });
}

}  // namespace

void absent_arguments(ModuleOp module) {
  llvm::SetVector<fir::AllocaOp> copies;
  for (const omp::MapInfoOp map : all<omp::MapInfoOp>(module)) {
    const fir::AllocaOp copy = descriptor_copy_of(map);
    const auto stores_optional = [](Operation* user) {
      auto store = dyn_cast<fir::StoreOp>(user);
      auto variable = store ? store.getValue().getDefiningOp<fir::FortranVariableOpInterface>()
                            : fir::FortranVariableOpInterface();
      return variable && variable.isOptional();
    };
    if (copy && any_of(copy->getUsers(), stores_optional)) copies.insert(copy);
  }
  for (const fir::AllocaOp copy : copies) clear(copy);

  for (const omp::TargetOp region : all<omp::TargetOp>(module)) {
    for (auto [map, inside] : mapped_by(region)) {
      if (!is_optional(inside)) continue;
      if (is_by_value(map)) map_by_reference(map, MapFlags::priv | MapFlags::to);
      if (isa<fir::BaseBoxType>(inside.getType())) make_absent_if_null(inside, region);
    }
  }
}

}  // namespace gantry::flang
