// A bare or lean kernel, or a constructor, never sets up the team's stack of shared variables. The
// optimiser then takes that stack's owner for undefined, and drops all code that could use it.
#include <llvm/Transforms/Utils/Cloning.h>

#include "compiler/passes/calls.h"
#include "compiler/passes/repairs.h"

namespace gantry::repairs {

using namespace llvm;

void kernels_without_set_up(Module& module) {
  SetVector<Function*> users;
  if (Function* allocate = module.getFunction("__kmpc_alloc_shared")) users.insert(allocate);
  bool is_behind_pointer = false;
  for (size_t i = 0; i < users.size(); ++i) {
    is_behind_pointer |= !users[i]->hasKernelCallingConv() &&
                         users[i]->hasAddressTaken(nullptr, false, true, /*IgnoreLLVMUsed=*/true);
    for (CallBase* call : passes::calls_of(users[i])) users.insert(call->getFunction());
  }
  SmallPtrSet<const Function*, 8> set_up;
  for (const CallBase* start : passes::calls_of(module, "__kmpc_target_init"))
    set_up.insert(start->getFunction());
  Function* disown = module.getFunction("__gantry_disown_stack");
  for (Function& kernel : module) {
    if (disown == nullptr || !kernel.hasKernelCallingConv() || kernel.isDeclaration() ||
        set_up.contains(&kernel))
      continue;
    if (!is_behind_pointer && !users.contains(&kernel)) continue;
    InlineFunctionInfo ignored;
    InlineFunction(
        *IRBuilder<>(&*kernel.getEntryBlock().getFirstNonPHIOrDbgOrAlloca()).CreateCall(disown),
        ignored);
  }
}

}  // namespace gantry::repairs
