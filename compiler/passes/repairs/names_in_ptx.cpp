// PTX allows only ASCII letters, digits, _ and $ in a name, and LLVM respells only local ones.
// Flang's lock for `critical` has dots, and a program's own names may be in any alphabet.
#include "abi/kernel_name.h"
#include "compiler/passes/repairs.h"

namespace gantry::repairs {

using namespace llvm;

void names_in_ptx(Module& module) {
  if (!module.getTargetTriple().isNVPTX() || is_for_simulator(module)) return;
  for (GlobalValue& value : module.global_values()) {
    if (!value.hasLocalLinkage() && !value.getName().starts_with("llvm."))
      value.setName(abi::name_in_ptx(value.getName()));
  }
}

}  // namespace gantry::repairs
