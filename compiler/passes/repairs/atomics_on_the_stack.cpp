// NVIDIA's atomic instructions fault on a thread's stack, and LLVM uses them for any address that
// it cannot place. So such an atomic tests its address first. No other thread can reach a stack,
// and plain instructions do there.
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

#include "compiler/passes/repairs.h"

namespace gantry::repairs {
namespace {

using namespace llvm;

/// Null unless it is an atomic access.
Value* atomic_address(Instruction& instruction) {
  if (!instruction.isAtomic() || isa<FenceInst>(instruction)) return nullptr;
  return instruction.getOperand(isa<StoreInst>(instruction) ? 1 : 0);
}

bool may_be_on_stack(const Value* address) {
  SmallVector<const Value*> objects;
  getUnderlyingObjects(address, objects);
  return any_of(objects, [](const Value* object) {
    const auto* argument = dyn_cast<Argument>(object);
    return !isa<Constant>(object) && (argument == nullptr || argument->hasByValAttr() ||
                                      !argument->getParent()->hasKernelCallingConv());
  });
}

void make_plain(Instruction& atomic) {
  if (auto* update = dyn_cast<AtomicRMWInst>(&atomic)) {
    lowerAtomicRMWInst(update);
  } else if (auto* swap = dyn_cast<AtomicCmpXchgInst>(&atomic)) {
    lowerAtomicCmpXchgInst(swap);
  } else if (auto* load = dyn_cast<LoadInst>(&atomic)) {
    load->setAtomic(AtomicOrdering::NotAtomic);
  } else {
    cast<StoreInst>(atomic).setAtomic(AtomicOrdering::NotAtomic);
  }
}

void test_address_of(Instruction& atomic) {
  IRBuilder<> builder(&atomic);
  Value* is_on_stack =
      builder.CreateIntrinsic(Intrinsic::nvvm_isspacep_local, atomic_address(atomic));
  Instruction* on_stack = nullptr;
  Instruction* elsewhere = nullptr;
  SplitBlockAndInsertIfThenElse(is_on_stack, atomic.getIterator(), &on_stack, &elsewhere);
  Instruction* plain = atomic.clone();
  plain->insertBefore(on_stack->getIterator());
  if (!atomic.use_empty()) {
    PHINode* result = PHINode::Create(atomic.getType(), 2, "", atomic.getIterator());
    atomic.replaceAllUsesWith(result);
    result->addIncoming(plain, on_stack->getParent());
    result->addIncoming(&atomic, elsewhere->getParent());
  }
  atomic.moveBefore(elsewhere->getIterator());
  make_plain(*plain);
}

bool needs_test(Instruction& instruction) {
  const Value* address = atomic_address(instruction);
  return address != nullptr && address->getType()->getPointerAddressSpace() == 0 &&
         may_be_on_stack(address);
}

}  // namespace

void atomics_on_the_stack(Module& module) {
  if (!module.getTargetTriple().isNVPTX()) return;
  constexpr unsigned kStackSpace = 5;
  SmallVector<Instruction*> on_stack;
  SmallVector<Instruction*> atomics;
  for (Function& function : module) {
    for (Instruction& instruction : instructions(function)) {
      const Value* address = atomic_address(instruction);
      if (address != nullptr && address->getType()->getPointerAddressSpace() == kStackSpace)
        on_stack.push_back(&instruction);
      if (needs_test(instruction)) atomics.push_back(&instruction);
    }
  }
  for (Instruction* atomic : on_stack) make_plain(*atomic);
  for (Instruction* atomic : atomics) test_address_of(*atomic);
}

}  // namespace gantry::repairs
