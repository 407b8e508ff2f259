#include "compiler/passes/openmp_optimizer.h"

#include <llvm/ADT/StringSet.h>
#include <llvm/Analysis/LazyCallGraph.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Support/CommandLine.h>

#include "compiler/passes/calls.h"
#include "compiler/passes/compilation.h"
#include "compiler/passes/repairs.h"
#include "compiler/passes/skipped.h"

namespace gantry::passes {

using namespace llvm;
using repairs::is_for_gpu;
using repairs::is_skipped;

namespace {

constexpr StringLiteral kOnModule = "OpenMPOptPass";
constexpr StringLiteral kOnComponent = "OpenMPOptCGSCCPass";

/// Two of OpenMP's optimisations are unsound: the conversion of a kernel to SPMD lets every thread
/// run some serial code, and the move of a variable to shared memory gives all levels of a
/// recursion the same. lean_kernels does both where it is safe.
void turn_off_unsound_parts(const Module& module) {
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

/// Each run on a component of the call graph goes through the whole module's calls of the runtime.
/// What it gains is to merge equal questions, and to move a shared variable to the stack.
bool is_worth_running_on(const LazyCallGraph::SCC& component) {
  for (const LazyCallGraph::Node& node : component) {
    StringSet<> asked;
    for (const Instruction& instruction : instructions(node.getFunction())) {
      const StringRef name = callee_name(&instruction);
      const bool is_question = name.starts_with("omp_") || name == "__kmpc_global_thread_num";
      if (name == "__kmpc_alloc_shared" || (is_question && !asked.insert(name).second)) return true;
    }
  }
  return false;
}

/// Lean kernels gain nothing from a run on the module, whose time grows with the square of their
/// number. The optimiser passes over a function that is marked as unoptimised.
void hide_lean_kernels(Module& module, bool is_hidden) {
  for (Function& function : module) {
    if (!function.hasFnAttribute(kLeanAttribute)) continue;
    if (is_hidden) {
      function.addFnAttr(Attribute::OptimizeNone);
    } else {
      function.removeFnAttr(Attribute::OptimizeNone);
    }
  }
}

}  // namespace

void govern_openmp_optimizer(PassInstrumentationCallbacks& callbacks) {
  callbacks.registerShouldRunOptionalPassCallback([](StringRef pass, const Any& unit) {
    return pass != kOnComponent || is_worth_running_on(*any_cast<const LazyCallGraph::SCC*>(unit));
  });
  // Analyses stay cached across this callback, so a repair of this stage may change attributes and
  // calls but no control flow.
  callbacks.registerBeforeNonSkippedPassCallback([](StringRef pass, const Any& unit) {
    if (pass != kOnModule) return;
    auto& module = const_cast<Module&>(*any_cast<const Module*>(unit));
    turn_off_unsound_parts(module);
    repairs::run(repairs::Stage::kBeforeOpenMPOpt, module);
    hide_lean_kernels(module, /*is_hidden=*/true);
  });
  callbacks.registerAfterPassCallback([](StringRef pass, const Any& unit,
                                         const PreservedAnalyses& /*kept*/) {
    if (pass == kOnModule)
      hide_lean_kernels(const_cast<Module&>(*any_cast<const Module*>(unit)), /*is_hidden=*/false);
  });
}

}  // namespace gantry::passes
