// Where LLVM's OpenMP optimiser runs, and what it may do there.
#pragma once

#include <llvm/IR/PassInstrumentation.h>

namespace gantry::passes {

/// No extension point of a pipeline lies just before that optimiser, so this works through
/// instrumentation.
void govern_openmp_optimizer(llvm::PassInstrumentationCallbacks& callbacks);

}  // namespace gantry::passes
