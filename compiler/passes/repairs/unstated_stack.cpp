// A cubin does not say that a kernel uses alloca, as Fortran's automatic arrays do, nor how deep
// its calls go if they recurse. The driver would give it 1 KiB of stack. So the image tells the
// runtime.
#include "compiler/passes/repairs.h"
#include "compiler/passes/stack_needs.h"

namespace gantry::repairs {

void unstated_stack(llvm::Module& module) {
  if (module.getTargetTriple().isNVPTX()) passes::state_stack_needs(module);
}

}  // namespace gantry::repairs
