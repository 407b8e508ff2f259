// The plugin that the driver gives Clang and Flang in a build for the simulator.
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Plugins/PassPlugin.h>

#include "checker/host/twins.h"

namespace gantry::check {
namespace {

using namespace llvm;

struct TwinPass : PassInfoMixin<TwinPass> {
  static PreservedAnalyses run(Module& module, ModuleAnalysisManager& /*analyses*/) {
    add_checked_twins(module);
    return PreservedAnalyses::none();
  }
  // NOLINTNEXTLINE(readability-identifier-naming): LLVM looks for this name.
  static bool isRequired() { return true; }
};

void add_to(PassBuilder& builder) {
  builder.registerOptimizerLastEPCallback(
      [](ModulePassManager& passes, auto... /*level_and_phase*/) { passes.addPass(TwinPass()); });
}

}  // namespace
}  // namespace gantry::check

// NOLINTNEXTLINE(readability-identifier-naming): LLVM looks for this name.
extern "C" llvm::PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "gantry-host-checks", "1", gantry::check::add_to};
}
