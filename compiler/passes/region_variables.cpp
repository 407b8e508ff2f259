#include "compiler/passes/region_variables.h"

#include <llvm/IR/InstIterator.h>

#include "compiler/passes/calls.h"

namespace gantry::passes {
namespace {

using namespace llvm;

enum ForkArgument : uint8_t { kBody = 5, kVariables = 7, kCount = 8 };
constexpr unsigned kFirstVariable = 2;  ///< Of a body's parameters.
constexpr size_t kMostVariables = 100;  ///< That the device runtime passes.

SmallVector<StoreInst*> stores_into(const Value* variable, Function& function) {
  SmallVector<StoreInst*> stores;
  for (Instruction& one : instructions(function)) {
    if (isa<StoreInst>(one) && getUnderlyingObject(one.getOperand(1)) == variable)
      stores.push_back(cast<StoreInst>(&one));
  }
  return stores;
}

unsigned index_of(const Value* field, const DataLayout& layout) {
  int64_t offset = 0;
  GetPointerBaseWithConstantOffset(field, offset, layout);
  return offset / sizeof(void*);
}

void take_one_by_one(Function& body, size_t count) {
  SmallVector<Type*> types(kFirstVariable + count, PointerType::getUnqual(body.getContext()));
  Function* unpacked = Function::Create(FunctionType::get(body.getReturnType(), types, false),
                                        body.getLinkage(), "", body.getParent());
  unpacked->takeName(&body);
  unpacked->setAttributes(
      body.getAttributes().removeParamAttributes(body.getContext(), kFirstVariable));
  unpacked->copyMetadata(&body, 0);
  unpacked->splice(unpacked->begin(), &body);
  for (unsigned i = 0; i < kFirstVariable; ++i)
    body.getArg(i)->replaceAllUsesWith(unpacked->getArg(i));
  for (Instruction& one : make_early_inc_range(instructions(*unpacked))) {
    if (!isa<LoadInst>(one) ||
        getUnderlyingObject(one.getOperand(0)) != body.getArg(kFirstVariable))
      continue;
    one.replaceAllUsesWith(
        unpacked->getArg(kFirstVariable + index_of(one.getOperand(0), body.getDataLayout())));
    one.eraseFromParent();
  }
  body.getArg(kFirstVariable)->replaceAllUsesWith(PoisonValue::get(types.front()));
  body.replaceAllUsesWith(unpacked);
  body.eraseFromParent();
}

}  // namespace

void unpack_variables(CallBase& fork) {
  Function& body = *cast<Function>(fork.getArgOperand(kBody));
  if (body.arg_size() != kFirstVariable + 1) return;
  StoreInst* packing =
      stores_into(getUnderlyingObject(fork.getArgOperand(kVariables)), *fork.getFunction()).front();
  auto* pack = dyn_cast<AllocaInst>(getUnderlyingObject(packing->getValueOperand()));
  auto* type = pack != nullptr ? dyn_cast<StructType>(pack->getAllocatedType()) : nullptr;
  const auto is_address = [&](const Type* field) {
    return field == PointerType::getUnqual(fork.getContext());
  };
  if (type == nullptr || type->getNumElements() > kMostVariables ||
      !all_of(type->elements(), is_address))
    return;

  // The struct itself serves as the list.
  take_one_by_one(body, type->getNumElements());
  fork.setArgOperand(kVariables, packing->getValueOperand());
  fork.setArgOperand(
      kCount, ConstantInt::get(fork.getArgOperand(kCount)->getType(), type->getNumElements()));
  packing->eraseFromParent();
}

}  // namespace gantry::passes
