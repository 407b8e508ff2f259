// The repairs of what compilers and LLVM's optimiser get wrong in IR. repairs.def lists them.
#pragma once

#include <llvm/IR/Module.h>

namespace gantry::repairs {

/// When a repair runs. Host code passes through the first three as well, so a repair checks what it
/// has.
enum class Stage {
  kStartOfCompilation,  ///< On each file's IR as the front end wrote it, also at -O0.
  kBeforeOpenMPOpt,     ///< Before each run of OpenMP's optimiser on a module; never at -O0.
  kEndOfCompilation,    ///< On each file's IR after it is optimised, also at -O0.
  kStartOfDeviceLink,   ///< On a GPU's whole program with its runtime, before it is optimised.
  kAfterLeanKernels,    ///< On the same, once the speed passes have given each kernel its form.
  kEndOfDeviceLink,     ///< On the same after all optimisation, also at -O0.
};

/// Runs the repairs of one stage, but for those that a test has turned off.
void run(Stage stage, llvm::Module& module);

/// Whether the module is OpenMP's code for any device, which may be the CPU device.
inline bool is_for_device(const llvm::Module& module) {
  return module.getModuleFlag("openmp-device") != nullptr;
}

inline bool is_for_gpu(const llvm::Module& module) {
  return module.getTargetTriple().isNVPTX() || module.getTargetTriple().isAMDGCN();
}

/// Only a device's link can tell.
inline bool is_for_simulator(const llvm::Module& module) {
  return module.getNamedGlobal("__gantry_for_simulator") != nullptr;
}

/// This one repair runs on each function, just before the vectoriser. It changes only metadata.
void dependent_iterations(llvm::Function& function);

#define GANTRY_REPAIR(stage, name) void name(llvm::Module& module);
#include "compiler/passes/repairs.def"
#undef GANTRY_REPAIR

}  // namespace gantry::repairs
