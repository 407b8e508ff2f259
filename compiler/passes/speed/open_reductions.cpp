// OpenMP leaves the order of a reduction open, but the compilers do not tell the optimiser, which
// then will not vectorise the loop. Only the steps that add to or multiply the private copy are
// marked.
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>

#include "compiler/passes/calls.h"
#include "compiler/passes/speed/speed.h"

namespace gantry::speed {

using namespace llvm;

namespace {

/// Marks the way from a load of `copy` to `value`, if there is one. `operation` is FAdd or FMul.
bool open_steps(Value* value, const Value* copy, unsigned operation) {
  if (const auto* load = dyn_cast<LoadInst>(value))
    return load->getPointerOperand()->stripPointerCasts() == copy;
  auto* step = dyn_cast<Instruction>(value);
  if (step == nullptr || !step->hasOneUse()) return false;
  const auto leads_there = [&](unsigned operand) {
    return open_steps(step->getOperand(operand), copy, operation);
  };
  const bool is_sum = operation == Instruction::FAdd;
  const bool is_on_the_way =
      (step->getOpcode() == operation && (leads_there(0) || leads_there(1))) ||
      (is_sum && step->getOpcode() == Instruction::FSub && leads_there(0)) ||
      (is_sum && passes::callee_name(step).starts_with("llvm.fmuladd") && leads_there(2));
  if (is_on_the_way) step->setHasAllowReassoc(true);
  return is_on_the_way;
}

}  // namespace

void open_reductions(Module& module) {
  constexpr unsigned kList = 4;
  DenseMap<Function*, SmallPtrSet<const Value*, 2>> lists;
  for (const char* name : {"__kmpc_reduce", "__kmpc_reduce_nowait"}) {
    for (CallBase* reduction : passes::calls_of(module, name))
      lists[reduction->getFunction()].insert(getUnderlyingObject(reduction->getArgOperand(kList)));
  }
  for (const auto& [function, own_lists] : lists) {
    SmallPtrSet<const Value*, 4> copies;
    SmallVector<StoreInst*> stores;
    for (Instruction& instruction : instructions(*function)) {
      if (auto* store = dyn_cast<StoreInst>(&instruction)) stores.push_back(store);
    }
    for (const StoreInst* store : stores) {
      if (own_lists.contains(getUnderlyingObject(store->getPointerOperand())))
        copies.insert(store->getValueOperand()->stripPointerCasts());
    }
    for (StoreInst* store : stores) {
      const Value* copy = store->getPointerOperand()->stripPointerCasts();
      if (!copies.contains(copy) || !store->getValueOperand()->getType()->isFloatingPointTy())
        continue;
      for (const unsigned operation : {Instruction::FAdd, Instruction::FMul})
        open_steps(store->getValueOperand(), copy, operation);
    }
  }
}

}  // namespace gantry::speed
