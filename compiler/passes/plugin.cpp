// The plugin for release 22 of Clang, Flang and their linkers. It puts each stage of repairs into
// LLVM's pipelines.
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Plugins/PassPlugin.h>

#include "compiler/passes/openmp_optimizer.h"
#include "compiler/passes/repairs.h"
#include "compiler/passes/sanitizers.h"
#include "compiler/passes/skipped.h"
#include "compiler/passes/speed/speed.h"

namespace gantry::repairs {
namespace {

using namespace llvm;

struct RepairPass : PassInfoMixin<RepairPass> {
  explicit RepairPass(Stage stage) : stage(stage) {}

  PreservedAnalyses run(Module& module, ModuleAnalysisManager& /*analyses*/) const {
    repairs::run(stage, module);
    speed::run(stage, module);
    return PreservedAnalyses::none();
  }

  // NOLINTNEXTLINE(readability-identifier-naming): LLVM looks for this name.
  static bool isRequired() { return true; }

  Stage stage;
};

struct BeforeVectorizerPass : PassInfoMixin<BeforeVectorizerPass> {
  static PreservedAnalyses run(Function& function, FunctionAnalysisManager& /*analyses*/) {
    if (!is_skipped("dependent_iterations")) dependent_iterations(function);
    return speed::run_before_vectorizer(function) ? PreservedAnalyses::none()
                                                  : PreservedAnalyses::all();
  }
};

auto adder_of(Stage stage) {
  return [stage](ModulePassManager& passes, OptimizationLevel /*level*/, auto... /*phase*/) {
    passes.addPass(RepairPass(stage));
  };
}

void add_to(PassBuilder& builder) {
  builder.registerPipelineStartEPCallback(adder_of(Stage::kStartOfCompilation));
  builder.registerVectorizerStartEPCallback(
      [](FunctionPassManager& passes, OptimizationLevel /*level*/) {
        passes.addPass(BeforeVectorizerPass());
      });
  builder.registerOptimizerLastEPCallback(adder_of(Stage::kEndOfCompilation));
  builder.registerOptimizerLastEPCallback(
      [](ModulePassManager& manager, auto... /*level_and_phase*/) {
        passes::add_sanitizers(manager);
      });
  builder.registerFullLinkTimeOptimizationEarlyEPCallback(adder_of(Stage::kStartOfDeviceLink));
  builder.registerFullLinkTimeOptimizationLastEPCallback(adder_of(Stage::kEndOfDeviceLink));
  passes::govern_openmp_optimizer(*builder.getPassInstrumentationCallbacks());
}

}  // namespace
}  // namespace gantry::repairs

// NOLINTNEXTLINE(readability-identifier-naming): LLVM looks for this name.
extern "C" llvm::PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "gantry-repairs", "1", gantry::repairs::add_to};
}
