// Flang moves code into functions of its own, and leaves its lines in the scope of the function
// that it came from. The link of a GPU's code then fails. Such a line keeps its number, in the
// right scope.
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>

#include "compiler/passes/calls.h"
#include "compiler/passes/compilation.h"
#include "compiler/passes/repairs.h"

namespace gantry::repairs {

using namespace llvm;

void flang_debug_scopes(Module& module) {
  if (!passes::is_from_flang(module)) return;
  for (Function& function : module) {
    DISubprogram* own = function.getSubprogram();
    const auto is_foreign = [&](const DebugLoc& place) {
      return place && place->getInlinedAtScope()->getSubprogram() != own;
    };
    for (Instruction& one : instructions(function)) {
      for (DbgRecord& record : make_early_inc_range(one.getDbgRecordRange())) {
        if (is_foreign(record.getDebugLoc())) record.eraseFromParent();
      }
      const DebugLoc place = one.getDebugLoc();
      if (own == nullptr) {
        one.setDebugLoc({});
      } else if (is_foreign(place) || (!place && isa<CallBase>(one))) {
        one.setDebugLoc(DILocation::get(module.getContext(), place ? place.getLine() : 0,
                                        place ? place.getCol() : 0, own));
      }
    }
  }
}

}  // namespace gantry::repairs
