// A pointer to an `indirect` function holds the host's address wherever it lies, but only one that
// a region captures is translated. So each call through a pointer that the optimiser has left looks
// it up.
#include <llvm/IR/InstIterator.h>

#include "compiler/passes/calls.h"
#include "compiler/passes/repairs.h"

namespace gantry::repairs {

using namespace llvm;

void indirect_calls(Module& module) {
  if (!is_for_device(module)) return;
  for (Function& function : module) {
    for (Instruction& instruction : instructions(function)) {
      auto* call = dyn_cast<CallBase>(&instruction);
      if (call == nullptr || !call->isIndirectCall()) continue;
      IRBuilder<> builder(call);
      Value* callee = call->getCalledOperand();
      if (callee->getType() == builder.getPtrTy())
        call->setCalledOperand(
            passes::call(builder, "__llvm_omp_indirect_call_lookup", builder.getPtrTy(), callee));
    }
  }
}

}  // namespace gantry::repairs
