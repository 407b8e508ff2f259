#include "compiler/passes/speed/collapsed_indices.h"

#include <llvm/IR/InstIterator.h>

#include "compiler/passes/calls.h"
#include "compiler/passes/compilation.h"
#include "compiler/passes/repairs.h"

namespace gantry::speed {

using namespace llvm;

namespace {

constexpr StringLiteral kPrefix = "__gantry_divide_index_";

/// It is weak, so the optimiser cannot rely on its body, and a link without the plugin still works.
Function* divider(Module& module, Type* type) {
  const std::string name = (kPrefix + Twine(type->getIntegerBitWidth())).str();
  if (Function* made = module.getFunction(name)) return made;
  Function* function = Function::Create(FunctionType::get(type, {type, type}, false),
                                        GlobalValue::LinkOnceAnyLinkage, name, module);
  function->setVisibility(GlobalValue::HiddenVisibility);
  function->setDoesNotAccessMemory();
  function->setDoesNotThrow();
  function->setWillReturn();
  function->setNoSync();
  IRBuilder<> builder(BasicBlock::Create(module.getContext(), "", function));
  builder.CreateRet(builder.CreateUDiv(function->getArg(0), function->getArg(1)));
  return function;
}

/// The variables that Clang sets from the lower bound that the runtime has given. No program can
/// name one.
SmallPtrSet<const Value*, 4> counters_in(Function& function) {
  SmallPtrSet<const Value*, 4> counters;
  for (Instruction& instruction : instructions(function)) {
    const StringRef callee = passes::callee_name(&instruction);
    const bool is_static = callee.starts_with("__kmpc_for_static_init") ||
                           callee.starts_with("__kmpc_distribute_static_init");
    if (!is_static && !callee.starts_with("__kmpc_dispatch_next")) continue;
    // A program that calls the runtime itself has a location of its own.
    const auto* place = dyn_cast<GlobalValue>(instruction.getOperand(0)->stripPointerCasts());
    if (place == nullptr || !place->hasPrivateLinkage()) continue;
    for (const User* read : instruction.getOperand(is_static ? 4 : 3)->users()) {
      if (!isa<LoadInst>(read)) continue;
      for (const User* user : read->users()) {
        if (const auto* store = dyn_cast<StoreInst>(user))
          counters.insert(store->getPointerOperand());
      }
    }
  }
  return counters;
}

bool is_rest_of_counter(const Value* value, const SmallPtrSetImpl<const Value*>& counters) {
  if (const auto* load = dyn_cast<LoadInst>(value))
    return counters.contains(load->getPointerOperand());
  const auto* step = dyn_cast<Instruction>(value);
  return step != nullptr &&
         (step->getOpcode() == Instruction::Sub || isa<SExtInst, ZExtInst>(step)) &&
         is_rest_of_counter(step->getOperand(0), counters);
}

/// Flang divides each quotient again, which would leave a division in every row. Like Clang's, the
/// outer index now comes first, and from the counter.
void divide_counter_itself(Instruction& outer, ArrayRef<Instruction*> divisions) {
  auto* inner = dyn_cast<Instruction>(outer.getOperand(0));
  const auto* length = dyn_cast<Instruction>(outer.getOperand(1));
  if (!is_contained(divisions, inner) || inner->getParent() != outer.getParent() ||
      (length != nullptr && length->getParent() == outer.getParent()))
    return;
  outer.moveBefore(inner->getIterator());
  outer.setOperand(0, inner->getOperand(0));
  outer.setOperand(1, IRBuilder<>(&outer).CreateNUWMul(inner->getOperand(1), outer.getOperand(1)));
}

/// Flang takes the remainder and then the quotient. Fortran's own integers all have signs.
SmallVector<Instruction*> divisions_by_flang(Module& module) {
  SmallVector<Instruction*> divisions;
  if (!passes::is_from_flang(module) || repairs::is_for_gpu(module)) return divisions;
  for (Function& function : module) {
    for (Instruction& one : instructions(function)) {
      Instruction* rest = one.getPrevNode();
      if (one.getOpcode() != Instruction::UDiv || rest == nullptr ||
          rest->getOpcode() != Instruction::URem || !equal(one.operands(), rest->operands()))
        continue;
      IRBuilder<> builder(one.getNextNode());
      rest->replaceAllUsesWith(
          builder.CreateNUWSub(one.getOperand(0), builder.CreateNUWMul(&one, one.getOperand(1))));
      rest->eraseFromParent();
      divisions.push_back(&one);
    }
  }
  for (Instruction* division : divisions) divide_counter_itself(*division, divisions);
  return divisions;
}

}  // namespace

void mark_index_divisions(Module& module) {
  SmallVector<Instruction*> divisions = divisions_by_flang(module);
  for (Function& function : module) {
    if (function.hasOptNone()) continue;
    const SmallPtrSet<const Value*, 4> counters = counters_in(function);
    if (counters.empty()) continue;
    for (Instruction& one : instructions(function)) {
      const bool is_division =
          one.getOpcode() == Instruction::SDiv || one.getOpcode() == Instruction::UDiv;
      // A GPU divides by a constant quickly enough.
      if (is_division && is_rest_of_counter(one.getOperand(0), counters) &&
          !(repairs::is_for_gpu(module) && isa<Constant>(one.getOperand(1))))
        divisions.push_back(&one);
    }
  }
  for (Instruction* division : divisions) {
    division->replaceAllUsesWith(IRBuilder<>(division).CreateCall(
        divider(module, division->getType()), {division->getOperand(0), division->getOperand(1)}));
    division->eraseFromParent();
  }
}

SmallVector<CallBase*> index_divisions_in(Function& function) {
  SmallVector<CallBase*> divisions;
  for (Instruction& instruction : instructions(function)) {
    if (passes::callee_name(&instruction).starts_with(kPrefix))
      divisions.push_back(cast<CallBase>(&instruction));
  }
  return divisions;
}

void unmark_index_divisions(Function& function, IndexBits bits) {
  for (CallBase* division : index_divisions_in(function)) {
    IRBuilder<> builder(division);
    Type* type = bits == IndexBits::kAtMost31 ? builder.getInt32Ty() : division->getType();
    Value* quotient = builder.CreateUDiv(builder.CreateTrunc(division->getArgOperand(0), type),
                                         builder.CreateTrunc(division->getArgOperand(1), type));
    division->replaceAllUsesWith(builder.CreateZExt(quotient, division->getType()));
    division->eraseFromParent();
  }
}

}  // namespace gantry::speed
