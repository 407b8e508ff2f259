#include "compiler/passes/repairs.h"

#include "compiler/passes/compilation.h"
#include "compiler/passes/skipped.h"

namespace gantry::repairs {

void run(Stage stage, llvm::Module& module) {
  const bool is_link = stage >= Stage::kStartOfDeviceLink;
  if (is_link && !is_for_gpu(module)) return;
#define GANTRY_REPAIR(its_stage, name) \
  if (stage == Stage::its_stage && !is_skipped(#name)) name(module);
#include "compiler/passes/repairs.def"
#undef GANTRY_REPAIR
  // The path is a temporary file's, and would make each build's code differ.
  if (stage != Stage::kStartOfCompilation) return;
  for (llvm::Function& function : module) function.removeFnAttr(passes::kHostIrAttribute);
}

}  // namespace gantry::repairs
