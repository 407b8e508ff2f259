// A plugin for Clang 22 and its linkers, which keeps the optimiser from two faults in GPU code.
#include <llvm/IR/Module.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Plugins/PassPlugin.h>

namespace {

using namespace llvm;

/// With -g, Clang wraps each region in a function that takes the region's variables as `restrict`,
/// though other threads write them. The optimiser would keep their values across barriers.
struct Unrestrict : PassInfoMixin<Unrestrict> {
  static PreservedAnalyses run(Module& module, ModuleAnalysisManager& /*analyses*/) {
    for (Function& function : module) {
      if (!function.getName().contains("_debug__")) continue;
      for (Argument& argument : function.args()) argument.removeAttr(Attribute::NoAlias);
    }
    return PreservedAnalyses::none();
  }
};

/// If OpenMP's optimiser finds that a function's argument is always a global variable, it takes a
/// function that touches only its arguments for one that touches nothing, and drops the calls.
void admit_access_to_globals(Module& module) {
  if (module.getModuleFlag("openmp-device") == nullptr) return;
  for (Function& function : module) {
    const MemoryEffects effects = function.getMemoryEffects();
    const ModRefInfo through_arguments = effects.getModRef(IRMemLocation::ArgMem);
    if (function.isDeclaration() || !isModSet(through_arguments)) continue;
    function.setMemoryEffects(effects | MemoryEffects(IRMemLocation::Other, through_arguments));
  }
}

void add_to(PassBuilder& builder) {
  builder.registerPipelineStartEPCallback(
      [](ModulePassManager& passes, OptimizationLevel /*level*/) { passes.addPass(Unrestrict()); });
  // No extension point lies between the pass that infers such effects and the one that errs.
  builder.getPassInstrumentationCallbacks()->registerBeforeNonSkippedPassCallback(
      [](StringRef pass, const Any& unit) {
        if (pass == "OpenMPOptPass")
          admit_access_to_globals(const_cast<Module&>(*any_cast<const Module*>(unit)));
      });
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): Clang looks for this name.
extern "C" PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "gantry-repairs", "1", add_to};
}
