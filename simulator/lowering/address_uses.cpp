#include "simulator/lowering/address_uses.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>

namespace gantry::jit {
namespace {

using namespace llvm;
using Uses = SmallVector<AddressUse, 2>;

Uses uses_of_bulk(MemIntrinsic& bulk) {
  const auto* known = dyn_cast<ConstantInt>(bulk.getLength());
  if (known != nullptr && known->isZero()) return {};
  Value* condition =
      known != nullptr ? nullptr : IRBuilder<>(&bulk).CreateIsNotNull(bulk.getLength());
  Uses uses{{.address = bulk.getRawDest(),
             .alignment = bulk.getDestAlign().valueOrOne(),
             .condition = condition}};
  if (auto* move = dyn_cast<MemTransferInst>(&bulk)) {
    uses.push_back({.address = move->getRawSource(),
                    .alignment = move->getSourceAlign().valueOrOne(),
                    .condition = condition});
  }
  return uses;
}

/// For the vectoriser's loads and stores under a mask, whose last operands are the address, the
/// mask and for a load the value of the other lanes.
Uses uses_of_masked(IntrinsicInst& call, unsigned address_index) {
  IRBuilder<> builder(&call);
  Value* address = call.getArgOperand(address_index);
  Value* mask = call.getArgOperand(address_index + 1);
  const Align alignment = call.getParamAlign(address_index).valueOrOne();
  auto* data =
      cast<VectorType>(address_index == 0 ? call.getType() : call.getArgOperand(0)->getType());
  const auto* step = dyn_cast<GetElementPtrInst>(address);
  const bool has_one_base = !address->getType()->isVectorTy() ||
                            (step != nullptr && !step->getPointerOperandType()->isVectorTy());
  if (!has_one_base) {
    Uses uses;
    for (uint64_t lane = 0; lane < data->getElementCount().getKnownMinValue(); ++lane) {
      uses.push_back({.address = builder.CreateExtractElement(address, lane),
                      .alignment = alignment,
                      .condition = builder.CreateExtractElement(mask, lane)});
    }
    return uses;
  }
  Value* first = builder.CreateCountTrailingZeroElems(builder.getInt64Ty(), mask);
  return {{.address = address->getType()->isVectorTy()
                          ? builder.CreateExtractElement(address, first)
                          : builder.CreateGEP(data->getElementType(), address, first),
           .alignment = commonAlignment(alignment, data->getScalarSizeInBits() / 8),
           .condition = builder.CreateOrReduce(mask)}};
}

/// Arguments that the call copies, and those of the host's strlen, sincos and their kin.
Uses uses_of_call(CallBase& call) {
  const Function* callee = call.getCalledFunction();
  const bool is_library = callee != nullptr && callee->isDeclaration() &&
                          isNoModRef(call.getMemoryEffects().getModRef(IRMemLocation::Other));
  Uses uses;
  for (const Use& argument : call.args()) {
    if (call.isByValArgument(argument.getOperandNo()) ||
        (is_library && argument->getType()->isPointerTy()))
      uses.push_back({.address = argument});
  }
  return uses;
}

}  // namespace

Uses address_uses_of(Instruction& instruction) {
  if (Value* address = getLoadStorePointerOperand(&instruction))
    return {{address, getLoadStoreAlignment(&instruction), instruction.isAtomic()}};
  if (auto* update = dyn_cast<AtomicRMWInst>(&instruction))
    return {{.address = update->getPointerOperand(),
             .alignment = update->getAlign(),
             .is_atomic = true}};
  if (auto* swap = dyn_cast<AtomicCmpXchgInst>(&instruction))
    return {
        {.address = swap->getPointerOperand(), .alignment = swap->getAlign(), .is_atomic = true}};
  if (auto* bulk = dyn_cast<MemIntrinsic>(&instruction)) return uses_of_bulk(*bulk);
  if (auto* intrinsic = dyn_cast<IntrinsicInst>(&instruction)) {
    switch (intrinsic->getIntrinsicID()) {
      case Intrinsic::masked_load:
      case Intrinsic::masked_gather:
        return uses_of_masked(*intrinsic, 0);
      case Intrinsic::masked_store:
      case Intrinsic::masked_scatter:
        return uses_of_masked(*intrinsic, 1);
      default:
        return {};
    }
  }
  auto* call = dyn_cast<CallBase>(&instruction);
  return call != nullptr ? uses_of_call(*call) : Uses();
}

}  // namespace gantry::jit
