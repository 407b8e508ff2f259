// The plugin for release 22 of Clang, Flang and their linkers. It puts each stage of repairs into
// LLVM's pipelines.
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Plugins/PassPlugin.h>

#include "compiler/passes/repairs.h"

namespace gantry::repairs {
namespace {

using namespace llvm;

struct RepairPass : PassInfoMixin<RepairPass> {
  explicit RepairPass(Stage stage) : stage(stage) {}

  PreservedAnalyses run(Module& module, ModuleAnalysisManager& /*analyses*/) const {
    repairs::run(stage, module);
    return PreservedAnalyses::none();
  }

  // NOLINTNEXTLINE(readability-identifier-naming): LLVM looks for this name.
  static bool isRequired() { return true; }

  Stage stage;
};

auto adder_of(Stage stage) {
  return [stage](ModulePassManager& passes, OptimizationLevel /*level*/, auto... /*phase*/) {
    passes.addPass(RepairPass(stage));
  };
}

void add_to(PassBuilder& builder) {
  builder.registerPipelineStartEPCallback(adder_of(Stage::kStartOfCompilation));
  builder.registerOptimizerLastEPCallback(adder_of(Stage::kEndOfCompilation));
  builder.registerFullLinkTimeOptimizationEarlyEPCallback(adder_of(Stage::kStartOfDeviceLink));
  builder.registerFullLinkTimeOptimizationLastEPCallback(adder_of(Stage::kEndOfDeviceLink));
  // No extension point lies just before OpenMP's optimiser. Analyses stay cached across this
  // callback, so a repair of this stage may change attributes and calls but no control flow.
  builder.getPassInstrumentationCallbacks()->registerBeforeNonSkippedPassCallback(
      [](StringRef pass, const Any& unit) {
        if (pass == "OpenMPOptPass")
          run(Stage::kBeforeOpenMPOpt, const_cast<Module&>(*any_cast<const Module*>(unit)));
      });
}

}  // namespace
}  // namespace gantry::repairs

// NOLINTNEXTLINE(readability-identifier-naming): LLVM looks for this name.
extern "C" llvm::PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "gantry-repairs", "1", gantry::repairs::add_to};
}
