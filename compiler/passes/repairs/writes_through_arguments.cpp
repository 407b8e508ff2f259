// If OpenMP's optimiser finds that a function's argument is always a global variable, it takes a
// function that touches only its arguments for one that touches nothing, and drops the calls. So
// such a function admits to touching other memory too.
#include "compiler/passes/repairs.h"

namespace gantry::repairs {

using namespace llvm;

void writes_through_arguments(Module& module) {
  if (!is_for_device(module)) return;
  for (Function& function : module) {
    const MemoryEffects effects = function.getMemoryEffects();
    const ModRefInfo through_arguments = effects.getModRef(IRMemLocation::ArgMem);
    if (function.isDeclaration() || !isModSet(through_arguments)) continue;
    function.setMemoryEffects(effects | MemoryEffects(IRMemLocation::Other, through_arguments));
  }
}

}  // namespace gantry::repairs
