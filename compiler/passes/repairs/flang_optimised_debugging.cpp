// NVIDIA's assembler refuses full debug information in optimised code, and Flang gives it that. The
// lines are all that it takes. The simulator keeps the rest.
#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/DebugInfo.h>

#include "compiler/passes/calls.h"
#include "compiler/passes/compilation.h"
#include "compiler/passes/repairs.h"

namespace gantry::repairs {

using namespace llvm;

void flang_optimised_debugging(Module& module) {
  if (!passes::is_from_flang(module) || !module.getTargetTriple().isNVPTX() ||
      is_for_simulator(module) ||
      none_of(module.debug_compile_units(),
              [](const DICompileUnit* unit) { return unit->isOptimized(); }))
    return;
  stripNonLineTableDebugInfo(module);
  DebugInfoFinder found;
  found.processModule(module);
  const DICompileUnit& first = **found.compile_units().begin();
  module.getNamedMetadata("llvm.dbg.cu")->clearOperands();
  DICompileUnit* unit = DIBuilder(module).createCompileUnit(
      first.getSourceLanguage(), first.getFile(), first.getProducer(), /*isOptimized=*/true, "", 0,
      "", DICompileUnit::DebugDirectivesOnly);
  for (DISubprogram* function : found.subprograms()) {
    if (function->getUnit() != nullptr) function->replaceUnit(unit);
  }
}

}  // namespace gantry::repairs
