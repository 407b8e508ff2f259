// Clang's copyprivate has threads read each other's stacks, which a GPU's cannot, and does not say
// how large the variables are. Where they are the function's own, they move to memory that the team
// can reach.
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>

#include "compiler/passes/calls.h"
#include "compiler/passes/repairs.h"
#include "compiler/passes/team_memory.h"

namespace gantry::repairs {

using namespace llvm;

void large_copyprivate(Module& module) {
  constexpr unsigned kList = 3;
  if (!is_for_gpu(module)) return;
  for (CallBase* copy : passes::calls_of(module, "__kmpc_copyprivate")) {
    const Value* list = getUnderlyingObject(copy->getArgOperand(kList));
    SetVector<AllocaInst*> variables;
    bool are_all_known = true;
    for (Instruction& instruction : instructions(*copy->getFunction())) {
      auto* store = dyn_cast<StoreInst>(&instruction);
      if (store == nullptr || getUnderlyingObject(store->getPointerOperand()) != list) continue;
      Value* variable = getUnderlyingObject(store->getValueOperand());
      if (isa<AllocaInst>(variable)) variables.insert(cast<AllocaInst>(variable));
      are_all_known &=
          isa<AllocaInst>(variable) || passes::callee_name(variable) == "__kmpc_alloc_shared";
    }
    if (!are_all_known) continue;
    for (AllocaInst* variable : variables) passes::move_to_team_memory(*variable);
    copy->setCalledFunction(
        module.getOrInsertFunction("__gantry_copy_reachable", copy->getFunctionType()));
  }
}

}  // namespace gantry::repairs
