#include "compiler/flang/maps.h"

namespace gantry::flang {

using namespace mlir;

void map_by_reference(omp::MapInfoOp map, MapFlags flags) {
  map.setMapCaptureType(omp::VariableCaptureKind::ByRef);
  map.setMapType(map.getMapType() | flags);
}

SmallVector<Mapped> mapped_by(omp::TargetOp region) {
  SmallVector<Mapped> mapped;
  auto arguments = cast<omp::BlockArgOpenMPOpInterface>(region.getOperation()).getMapBlockArgs();
  for (auto [map, inside] : zip(region.getMapVars(), arguments))
    mapped.push_back({map.getDefiningOp<omp::MapInfoOp>(), inside});
  return mapped;
}

omp::MapInfoOp elements_of(omp::MapInfoOp map) {
  if (!isa<fir::BaseBoxType>(map.getVarType()) || map.getMembers().empty()) return {};
  auto first = map.getMembers().front().getDefiningOp<omp::MapInfoOp>();
  return first.getVarPtrPtr() ? first : omp::MapInfoOp();
}

fir::AllocaOp descriptor_copy_of(omp::MapInfoOp map) {
  auto place = map.getVarPtr().getDefiningOp<fir::AllocaOp>();
  return place && isa<fir::BaseBoxType>(place.getInType()) && !place.getUniqName()
             ? place
             : fir::AllocaOp();
}

SmallVector<OpOperand*> uses_of(Value variable) {
  SmallVector<OpOperand*> uses;
  llvm::SetVector<Value> aliases;
  aliases.insert(variable);
  for (size_t i = 0; i < aliases.size(); ++i) {
    for (OpOperand& use : aliases[i].getUses()) {
      Operation* user = use.getOwner();
      auto store = dyn_cast<fir::StoreOp>(user);
      const bool moves_descriptor = (store && isa<fir::BaseBoxType>(store.getValue().getType()) &&
                                     store.getMemref().getDefiningOp<fir::AllocaOp>());
      const bool loads_descriptor =
          isa<fir::LoadOp>(user) && isa<fir::BaseBoxType>(user->getResult(0).getType());
      if (moves_descriptor) {
        aliases.insert(store.getMemref());
      } else if (loads_descriptor || isa<hlfir::DeclareOp, hlfir::DesignateOp, fir::ConvertOp,
                                         fir::EmboxOp, fir::ReboxOp, fir::BoxAddrOp>(user)) {
        aliases.insert_range(user->getResults());
      } else {
        uses.push_back(&use);
      }
    }
  }
  return uses;
}

/// The clause that makes a private copy from this use, or null.
static omp::PrivateClauseOp privatizer_of(OpOperand& use) {
  auto construct = dyn_cast<omp::BlockArgOpenMPOpInterface>(use.getOwner());
  if (!construct || construct.getPrivateVars().empty()) return {};
  const OperandRange variables = construct.getPrivateVars();
  const unsigned index = use.getOperandNumber() - variables.getBeginOperandIndex();
  if (index >= variables.size()) return {};
  const auto names = cast<ArrayAttr>(*construct->getInherentAttr("private_syms"));
  return SymbolTable::lookupNearestSymbolFrom<omp::PrivateClauseOp>(
      construct, cast<SymbolRefAttr>(names[index]));
}

bool needs_only_shape(OpOperand& use) {
  omp::PrivateClauseOp clause = privatizer_of(use);
  return clause && clause.getDataSharingType() == omp::DataSharingClauseType::Private;
}

Value localise(Value inside, Region& region) {
  auto shared =
      inside.hasOneUse() ? dyn_cast<hlfir::DeclareOp>(*inside.user_begin()) : hlfir::DeclareOp();
  const Type type = fir::unwrapRefType(inside.getType());
  if (!shared || is_optional(inside) || fir::hasDynamicSize(type) || isa<fir::BaseBoxType>(type) ||
      fir::isRecordWithAllocatableMember(fir::unwrapSequenceType(type)))
    return {};
  fir::FirOpBuilder builder = builder_at(&region.front().front());
  const Value own = fir::AllocaOp::create(builder, shared.getLoc(), type);
  Operation* declared = builder.clone(*shared);
  cast<hlfir::DeclareOp>(declared).getMemrefMutable().assign(own);
  shared->replaceUsesWithIf(declared, [&](OpOperand& use) {
    return region.isAncestor(use.getOwner()->getParentRegion());
  });
  return own;
}

bool may_write(OpOperand& use) {
  Operation* user = use.getOwner();
  if (auto assignment = dyn_cast<hlfir::AssignOp>(user)) return &use == &assignment.getLhsMutable();
  return !isa<fir::LoadOp, fir::IsPresentOp, fir::BoxDimsOp>(user) && !privatizer_of(use);
}

bool is_optional(Value variable) {
  return any_of(variable.getUsers(), [](Operation* user) {
    auto declaration = dyn_cast<fir::FortranVariableOpInterface>(user);
    return declaration && declaration.isOptional();
  });
}

}  // namespace gantry::flang
