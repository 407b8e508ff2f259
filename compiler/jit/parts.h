// Compiling a large module on all processors.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include <string>
#include <vector>

namespace llvm {
class Module;
}

namespace gantry::jit {

/// Returns object files that together define `module`. Each is the work of `compile`, in a process
/// of its own where the module has only some of its definitions. A small module stays whole.
std::vector<std::string> compile_in_parts(llvm::Module& module,
                                          llvm::function_ref<std::string()> compile);

}  // namespace gantry::jit
