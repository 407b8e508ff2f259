// ThreadSanitizer and AddressSanitizer for Flang, which does not run their passes itself.
#pragma once

#include <llvm/IR/PassManager.h>

namespace gantry::passes {

/// Adds those that the driver has named in __GANTRY_SANITIZE. They leave a GPU's code alone.
void add_sanitizers(llvm::ModulePassManager& passes);

}  // namespace gantry::passes
