// With -g, Clang wraps each region in a function that takes the region's variables as `restrict`,
// though other threads write them. The optimiser would keep their values across barriers.
#include "compiler/passes/repairs.h"

namespace gantry::repairs {

using namespace llvm;

void restrict_in_debug_wrappers(Module& module) {
  if (!is_for_device(module)) return;
  for (Function& function : module) {
    if (!function.getName().contains("_debug__")) continue;
    for (Argument& argument : function.args()) argument.removeAttr(Attribute::NoAlias);
  }
}

}  // namespace gantry::repairs
