// The plugin for release 22 of Clang, Flang and their linkers. It puts each stage of repairs into
// LLVM's pipelines.
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Plugins/PassPlugin.h>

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

struct SpeedPass : PassInfoMixin<SpeedPass> {
  static PreservedAnalyses run(Function& function, FunctionAnalysisManager& /*analyses*/) {
    return speed::run_before_vectorizer(function) ? PreservedAnalyses::none()
                                                  : PreservedAnalyses::all();
  }
};

auto adder_of(Stage stage) {
  return [stage](ModulePassManager& passes, OptimizationLevel /*level*/, auto... /*phase*/) {
    passes.addPass(RepairPass(stage));
  };
}

/// Two of OpenMP's optimisations are unsound: the conversion of a kernel to SPMD lets every thread
/// run some serial code, and the move of a variable to shared memory gives all levels of a
/// recursion the same. lean_kernels does both where it is safe.
void limit_openmp_optimizer(const Module& module) {
  const auto set = [](StringRef name, StringRef value) {
    cl::Option* option = cl::getRegisteredOptions().lookup(name);
    if (option != nullptr && option->getNumOccurrences() == 0)
      option->addOccurrence(0, name, value);
  };
  if (!is_for_gpu(module) || is_skipped("unsound_optimizations")) return;
  set("openmp-opt-disable-spmdization", "true");
  set("openmp-opt-shared-limit", "0");
  // A kernel that has been given a loop for its workers could no longer be made lean.
  const Function* start = module.getFunction("__kmpc_target_init");
  if (start != nullptr && start->isDeclaration())
    set("openmp-opt-disable-state-machine-rewrite", "true");
}

void add_to(PassBuilder& builder) {
  builder.registerPipelineStartEPCallback(adder_of(Stage::kStartOfCompilation));
  builder.registerVectorizerStartEPCallback(
      [](FunctionPassManager& passes, OptimizationLevel /*level*/) {
        passes.addPass(SpeedPass());
      });
  builder.registerOptimizerLastEPCallback(adder_of(Stage::kEndOfCompilation));
  builder.registerOptimizerLastEPCallback(
      [](ModulePassManager& manager, auto... /*level_and_phase*/) {
        passes::add_sanitizers(manager);
      });
  builder.registerFullLinkTimeOptimizationEarlyEPCallback(adder_of(Stage::kStartOfDeviceLink));
  builder.registerFullLinkTimeOptimizationLastEPCallback(adder_of(Stage::kEndOfDeviceLink));
  // No extension point lies just before OpenMP's optimiser. Analyses stay cached across this
  // callback, so a repair of this stage may change attributes and calls but no control flow.
  builder.getPassInstrumentationCallbacks()->registerBeforeNonSkippedPassCallback(
      [](StringRef pass, const Any& unit) {
        if (pass != "OpenMPOptPass") return;
        auto& module = const_cast<Module&>(*any_cast<const Module*>(unit));
        limit_openmp_optimizer(module);
        run(Stage::kBeforeOpenMPOpt, module);
      });
}

}  // namespace
}  // namespace gantry::repairs

// NOLINTNEXTLINE(readability-identifier-naming): LLVM looks for this name.
extern "C" llvm::PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "gantry-repairs", "1", gantry::repairs::add_to};
}
