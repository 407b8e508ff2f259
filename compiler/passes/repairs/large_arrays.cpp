// An array of run-time length lies on the stack, of which a GPU's thread has little. A large one
// goes to the heap instead, if there is room.
#include <llvm/IR/InstIterator.h>

#include "compiler/passes/calls.h"
#include "compiler/passes/repairs.h"
#include "compiler/passes/team_memory.h"

namespace gantry::repairs {

using namespace llvm;

void large_arrays(Module& module) {
  if (!is_for_gpu(module)) return;
  SmallVector<AllocaInst*> arrays;
  for (Function& function : module) {
    for (Instruction& instruction : instructions(function)) {
      auto* array = dyn_cast<AllocaInst>(&instruction);
      if (array != nullptr && !isa<Constant>(array->getArraySize())) arrays.push_back(array);
    }
  }
  for (AllocaInst* array : arrays) passes::move_to_heap(*array, passes::When::kIfLarge);
}

}  // namespace gantry::repairs
