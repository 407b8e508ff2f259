#include "compiler/passes/speed/speed.h"

#include <llvm/IR/Assumptions.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include "compiler/passes/calls.h"
#include "compiler/passes/skipped.h"
#include "compiler/passes/speed/collapsed_indices.h"

namespace gantry::speed {

using namespace llvm;
using repairs::is_skipped;
using repairs::Stage;

namespace {

/// The device runtime asks two questions that only the whole program answers, and keeps some
/// functions for lean_kernels.
void answer_runtime(Module& module) {
  for (CallBase* question : passes::calls_of(module, "__gantry_is_lean")) {
    question->replaceAllUsesWith(ConstantInt::getFalse(question->getType()));
    question->eraseFromParent();
  }
  const auto is_for_lean_kernels = [](const Constant* kept) {
    const StringRef name = kept->stripPointerCasts()->getName();
    return name.starts_with("__gantry_") &&
           (name.contains("_in_grid_") || name.ends_with("sync_team") ||
            name.ends_with("disown_stack") || name.ends_with("reduce_lean_teams"));
  };
  removeFromUsedLists(module, is_for_lean_kernels);
  for (Function& function : module) {
    if (!function.isDeclaration() && is_for_lean_kernels(&function))
      function.setLinkage(GlobalValue::InternalLinkage);
  }
  if (!passes::calls_of(module, "__kmpc_task_allow_completion_event").empty()) return;
  for (CallBase* wait : passes::calls_of(module, "__gantry_finish_tasks")) wait->eraseFromParent();
}

/// It is kept in case the optimiser writes a loop for workers. If no kernel has any, AMD's back end
/// would warn that it uses shared memory which no kernel has.
void drop_worker_routine(Module& module) {
  Function* routine = module.getFunction("__kmpc_kernel_parallel");
  if (routine == nullptr || !passes::calls_of(routine).empty()) return;
  removeFromUsedLists(module,
                      [&](const Constant* kept) { return kept->stripPointerCasts() == routine; });
  routine->removeDeadConstantUsers();
  if (routine->use_empty()) routine->eraseFromParent();
}

/// Such a barrier has had to stay a call, for OpenMP's optimiser to recognise it.
void inline_aligned_barriers(Module& module) {
  for (Function& barrier : module) {
    if (barrier.isDeclaration() || !getAssumptions(barrier).contains("ompx_aligned_barrier"))
      continue;
    for (CallBase* call : passes::calls_of(&barrier)) {
      InlineFunctionInfo ignored;
      if (!call->getFunction()->hasOptNone()) InlineFunction(*call, ignored);
    }
  }
}

}  // namespace

void run(Stage stage, Module& module) {
  const bool is_gpu = repairs::is_for_gpu(module);
  if (stage == Stage::kStartOfCompilation && module.getModuleFlag("openmp") != nullptr) {
    if (!is_skipped("restore_nests")) mark_index_divisions(module);
    if (is_gpu && !is_skipped("single_steps")) single_steps(module);
    if (!is_gpu && !is_skipped("open_reductions")) open_reductions(module);
    if (!is_gpu && repairs::is_for_device(module) && !is_skipped("lone_teams")) lone_teams(module);
  }
  if (stage == Stage::kStartOfDeviceLink && is_gpu) {
    if (!is_skipped("lean_kernels")) lean_kernels(module);
    repairs::run(Stage::kAfterLeanKernels, module);
    answer_runtime(module);
  }
  if (stage == Stage::kEndOfDeviceLink && is_gpu) {
    drop_worker_routine(module);
    inline_aligned_barriers(module);
  }
  if (stage == (is_gpu ? Stage::kStartOfDeviceLink : Stage::kEndOfCompilation)) {
    for (Function& function : module) unmark_index_divisions(function, IndexBits::kAny);
  }
}

bool run_before_vectorizer(Function& function) {
  if (repairs::is_for_gpu(*function.getParent()) || index_divisions_in(function).empty())
    return false;
  restore_nests(function);
  return true;
}

void simplify(Function& function, StringRef pipeline) {
  LoopAnalysisManager loops;
  FunctionAnalysisManager functions;
  CGSCCAnalysisManager components;
  ModuleAnalysisManager modules;
  PassBuilder builder;
  builder.registerModuleAnalyses(modules);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, components, modules);
  FunctionPassManager passes;
  cantFail(builder.parsePassPipeline(passes, pipeline));
  passes.run(function, functions);
}

}  // namespace gantry::speed
