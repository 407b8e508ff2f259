#include "compiler/passes/region_variables.h"

#include <llvm/IR/InstIterator.h>

#include "compiler/passes/calls.h"

namespace gantry::passes {
namespace {

using namespace llvm;

enum ForkArgument : uint8_t { kBody = 5, kVariables = 7, kCount = 8 };
constexpr unsigned kFirstVariable = 2;  ///< Of a body's parameters.
constexpr size_t kMostVariables = 100;  ///< That the device runtime passes.

StoreInst* store_into(const Value* variable, Function& function) {
  return cast<StoreInst>(&*find_if(instructions(function), [&](const Instruction& one) {
    return isa<StoreInst>(one) && getUnderlyingObject(one.getOperand(1)) == variable;
  }));
}

/// The accesses of the fields of `pack` in `function`, each with its field's number.
SmallVector<std::pair<Instruction*, unsigned>> accesses_of(const Value* pack, Function& function) {
  SmallVector<std::pair<Instruction*, unsigned>> accesses;
  for (Instruction& one : instructions(function)) {
    const Value* address = getLoadStorePointerOperand(&one);
    if (address == nullptr || getUnderlyingObject(address) != pack) continue;
    const auto* field = dyn_cast<GetElementPtrInst>(address);
    accesses.emplace_back(
        &one, field != nullptr ? cast<ConstantInt>(field->getOperand(2))->getZExtValue() : 0);
  }
  return accesses;
}

/// On AMD, the load may be of an address on the stack, which `address` is not.
void replace(Instruction& load, Value* address) {
  if (load.getType() == address->getType()) load.replaceAllUsesWith(address);
  for (Use& use : make_early_inc_range(load.uses())) {
    if (isa<AddrSpaceCastInst>(use.getUser())) {
      use.getUser()->replaceAllUsesWith(address);
      cast<Instruction>(use.getUser())->eraseFromParent();
    } else {
      use.set(address);
    }
  }
  load.eraseFromParent();
}

void take_one_by_one(Function& body, size_t count) {
  const SmallVector<Type*> types(kFirstVariable + count, PointerType::getUnqual(body.getContext()));
  Function* unpacked = Function::Create(FunctionType::get(body.getReturnType(), types, false),
                                        body.getLinkage(), "", body.getParent());
  unpacked->takeName(&body);
  unpacked->setAttributes(
      body.getAttributes().removeParamAttributes(body.getContext(), kFirstVariable));
  unpacked->copyMetadata(&body, 0);
  unpacked->splice(unpacked->begin(), &body);
  for (unsigned i = 0; i < kFirstVariable; ++i)
    body.getArg(i)->replaceAllUsesWith(unpacked->getArg(i));
  for (auto [load, index] : accesses_of(body.getArg(kFirstVariable), *unpacked))
    replace(*load, unpacked->getArg(kFirstVariable + index));
  body.getArg(kFirstVariable)->replaceAllUsesWith(PoisonValue::get(types.front()));
  body.replaceAllUsesWith(unpacked);
  body.eraseFromParent();
}

}  // namespace

void unpack_variables(CallBase& fork) {
  Function& body = *cast<Function>(fork.getArgOperand(kBody));
  if (body.arg_size() != kFirstVariable + 1) return;
  StoreInst* packing =
      store_into(getUnderlyingObject(fork.getArgOperand(kVariables)), *fork.getFunction());
  auto* pack = dyn_cast<AllocaInst>(getUnderlyingObject(packing->getValueOperand()));
  if (pack == nullptr) return;  // It is within a shared loop, so it has only this thread.
  const unsigned count = pack->getAllocatedType()->getStructNumElements();

  IRBuilder<> builder(&*fork.getFunction()->getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  Type* address = builder.getPtrTy();
  Value* list = make_local(builder, ArrayType::get(address, count));
  for (auto [store, index] : accesses_of(pack, *fork.getFunction())) {
    builder.SetInsertPoint(store);
    builder.CreateStore(builder.CreateAddrSpaceCast(store->getOperand(0), address),
                        builder.CreateConstGEP1_64(address, list, index));
    store->eraseFromParent();
  }
  if (count > kMostVariables) {
    packing->setOperand(0, list);
    for (auto [load, index] : accesses_of(body.getArg(kFirstVariable), body)) {
      builder.SetInsertPoint(load);
      replace(*load, builder.CreateLoad(address, builder.CreateConstGEP1_64(
                                                     address, body.getArg(kFirstVariable), index)));
    }
    return;
  }
  take_one_by_one(body, count);
  fork.setArgOperand(kVariables, list);
  fork.setArgOperand(kCount, builder.getInt64(count));
  packing->eraseFromParent();
}

}  // namespace gantry::passes
