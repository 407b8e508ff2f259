#include "compiler/passes/speed/team_state.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "compiler/passes/calls.h"
#include "compiler/passes/speed/speed.h"

namespace gantry::speed {

using namespace llvm;

namespace {

constexpr StringLiteral kQuestion = "__gantry_is_lean";

/// The runtime's functions that need no state once they know that the kernel is lean, and those
/// that can do with garbage.
bool works_when_lean(StringRef name) {
  name.consume_back("_");  // As Fortran spells it.
  return name.starts_with("__kmpc_for_static_") || name.starts_with("__kmpc_shuffle_int") ||
         name.starts_with("__kmpc_distribute_") ||
         is_contained(
             {"__kmpc_barrier", "__kmpc_nvptx_parallel_reduce_nowait_v2",
              "__gantry_shuffle_variable", "__gantry_gather_variable", "omp_get_thread_num",
              "omp_get_num_threads", "__kmpc_alloc_shared", "__kmpc_free_shared"},
             name);
}

bool is_state(const Value* value) {
  constexpr unsigned kSharedSpace = 3;
  const auto* variable = isa<Constant>(value) && value->getType()->isPointerTy()
                             ? dyn_cast<GlobalVariable>(getUnderlyingObject(value))
                             : nullptr;
  return variable != nullptr && variable->getAddressSpace() == kSharedSpace &&
         variable->getName().starts_with("_ZN6gantry");
}

}  // namespace

bool only_counts(StringRef name) {
  name.consume_back("_");
  return name.starts_with("__kmpc_distribute_static_init") ||
         name.starts_with("__kmpc_get_hardware_") ||
         is_contained({"__kmpc_distribute_static_fini", "__kmpc_for_static_fini",
                       "__kmpc_global_thread_num", "omp_get_team_num", "omp_get_num_teams"},
                      name);
}

TeamState::TeamState(Module& module) {
  SmallVector<Function*> callees{module.getFunction(kQuestion)};
  while (!callees.empty()) {
    for (CallBase* call : passes::calls_of(callees.pop_back_val())) {
      if (askers_.insert(call->getFunction()).second) callees.push_back(call->getFunction());
    }
  }
}

std::optional<Obstacle> TeamState::obstacle_in(const CallBase& call) {
  if (call.isInlineAsm()) return std::nullopt;
  const Function* callee = call.getCalledFunction();
  if (callee == nullptr) return Obstacle{&call, "calls through a pointer"};
  if (!works_when_lean(callee->getName())) {
    std::optional<Obstacle> obstacle = obstacle_in(*callee);
    if (obstacle && (obstacle->where == nullptr || !obstacle->where->getDebugLoc()))
      obstacle = {&call, obstacle->what.empty() || callee->getName().starts_with("__kmpc_") ||
                                 callee->getName().starts_with("omp_")
                             ? "calls " + demangle(callee->getName())
                             : obstacle->what};
    return obstacle;
  }
  for (const Value* argument : call.args()) {
    const auto* helper = dyn_cast<Function>(argument);
    if (std::optional<Obstacle> obstacle = helper != nullptr ? obstacle_in(*helper) : std::nullopt)
      return obstacle;
  }
  return std::nullopt;
}

std::optional<Obstacle> TeamState::obstacle_in(const Function& function) {
  if (harmless_.contains(&function)) return std::nullopt;
  if (!under_way_.insert(&function).second) return Obstacle{nullptr, "is recursive"};
  const scope_exit leave([&] { under_way_.erase(&function); });
  if (asks_whether_lean(&function) && function.isVarArg()) return Obstacle{};
  for (const Instruction& instruction : instructions(function)) {
    if (any_of(instruction.operand_values(), is_state)) return Obstacle{};
    const auto* call = dyn_cast<CallBase>(&instruction);
    if (std::optional<Obstacle> obstacle = call != nullptr ? obstacle_in(*call) : std::nullopt)
      return obstacle;
  }
  harmless_.insert(&function);
  return std::nullopt;
}

void TeamState::answer_in(Function& kernel) const {
  for (bool has_changed = true; has_changed;) {
    has_changed = false;
    SmallVector<CallBase*> calls;
    for (Instruction& instruction : instructions(kernel)) {
      if (auto* call = dyn_cast<CallBase>(&instruction)) calls.push_back(call);
    }
    for (CallBase* call : calls) {
      if (passes::callee_name(call) != kQuestion) continue;
      call->replaceAllUsesWith(ConstantInt::getTrue(call->getType()));
      call->eraseFromParent();
      has_changed = true;
    }
    if (has_changed) {
      simplify(kernel, "sroa,instsimplify,simplifycfg");
      continue;
    }
    for (CallBase* call : calls) {
      // Those that are given functions may call ones that ask.
      const bool takes_helpers =
          works_when_lean(passes::callee_name(call)) &&
          any_of(call->args(), [](const Use& one) { return isa<Function>(one); });
      InlineFunctionInfo ignored;
      if (takes_helpers || asks_whether_lean(call->getCalledFunction()))
        has_changed |= InlineFunction(*call, ignored).isSuccess();
    }
  }
}

}  // namespace gantry::speed
