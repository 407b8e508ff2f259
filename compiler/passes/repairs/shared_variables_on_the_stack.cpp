// With -g, Clang leaves a team's reduction variables on the main thread's stack, and still hands
// their addresses to the workers, which cannot reach it. So whatever a region with workers captures
// from the stack moves to the team's memory, where Clang puts other shared variables.
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>

#include "compiler/passes/calls.h"
#include "compiler/passes/repairs.h"
#include "compiler/passes/team_memory.h"

namespace gantry::repairs {

using namespace llvm;

void shared_variables_on_the_stack(Module& module) {
  constexpr unsigned kWrapper = 6;
  constexpr unsigned kCaptured = 7;
  MapVector<Function*, SmallPtrSet<const Value*, 4>> lists;
  for (CallBase* fork : passes::calls_of(module, "__kmpc_parallel_60")) {
    if (!isa<ConstantPointerNull>(fork->getArgOperand(kWrapper)))
      lists[fork->getFunction()].insert(getUnderlyingObject(fork->getArgOperand(kCaptured)));
  }
  SetVector<AllocaInst*> captured;
  for (const auto& [function, own_lists] : lists) {
    for (Instruction& instruction : instructions(*function)) {
      auto* store = dyn_cast<StoreInst>(&instruction);
      if (store == nullptr || !own_lists.contains(getUnderlyingObject(store->getPointerOperand())))
        continue;
      auto* variable = dyn_cast<AllocaInst>(getUnderlyingObject(store->getValueOperand()));
      if (variable != nullptr) captured.insert(variable);
    }
  }
  for (AllocaInst* variable : captured) passes::move_to_team_memory(*variable);
}

}  // namespace gantry::repairs
