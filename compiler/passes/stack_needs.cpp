#include "compiler/passes/stack_needs.h"

#include <llvm/ADT/SCCIterator.h>
#include <llvm/Analysis/CallGraph.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include <algorithm>

#include "abi/device_runtime.h"

namespace gantry::passes {
namespace {

using namespace llvm;

constexpr uint64_t kFrameAlignment = 16;
constexpr uint64_t kReturnAddressBytes = 8;

/// Both vendors have about 256 registers of 4 bytes, of which a callee saves at most half.
constexpr uint64_t kMostSavedBytes = 512;

const CallBase* as_real_call(const Instruction& instruction) {
  const auto* call = dyn_cast<CallBase>(&instruction);
  return call == nullptr || isa<IntrinsicInst>(call) || call->isInlineAsm() ? nullptr : call;
}

/// The registers that `function` keeps across its calls. It counts every value that outlives the
/// stretch of straight code in which it is made, so it errs on the high side.
uint64_t saved_bytes(const Function& function) {
  DenseMap<const Value*, unsigned> stretch_of;
  unsigned stretch = 0;
  bool makes_calls = false;
  for (const Argument& argument : function.args()) stretch_of[&argument] = stretch;
  for (const Instruction& instruction : instructions(function)) {
    stretch_of[&instruction] = stretch;
    const bool is_call = as_real_call(instruction) != nullptr;
    makes_calls |= is_call;
    if (is_call || instruction.isTerminator()) ++stretch;
  }
  if (!makes_calls) return 0;
  uint64_t bytes = kReturnAddressBytes;
  for (const auto& [value, own] : stretch_of) {
    if (isa<AllocaInst>(value) || !value->getType()->isSized()) continue;
    // A call's result is made after the call.
    const unsigned first = isa<CallBase>(value) && !isa<IntrinsicInst>(value) ? own + 1 : own;
    if (any_of(value->users(), [&](const User* user) { return stretch_of.lookup(user) != first; }))
      bytes += alignTo(function.getDataLayout().getTypeStoreSize(value->getType()), 4);
  }
  return std::min(bytes, kMostSavedBytes);
}

bool has_dynamic_alloca(const Function& function) {
  return any_of(instructions(function), [](const Instruction& instruction) {
    const auto* variable = dyn_cast<AllocaInst>(&instruction);
    return variable != nullptr && !variable->isStaticAlloca();
  });
}

/// LLVM's graph lets a call through a pointer go to unknown code. Here it goes to each function of
/// its type whose address is taken. Returns the functions that make such calls.
DenseSet<const Function*> connect_indirect_calls(CallGraph& graph) {
  DenseMap<const FunctionType*, SmallVector<Function*>> targets;
  for (Function& function : graph.getModule()) {
    if (!function.hasKernelCallingConv() &&
        function.hasAddressTaken(nullptr, false, true, /*IgnoreLLVMUsed=*/true))
      targets[function.getFunctionType()].push_back(&function);
  }
  DenseSet<const Function*> callers;
  for (Function& function : graph.getModule()) {
    DenseSet<const FunctionType*> connected;
    for (const Instruction& instruction : instructions(function)) {
      const CallBase* call = as_real_call(instruction);
      if (call == nullptr || call->getCalledFunction() != nullptr) continue;
      callers.insert(&function);
      // A function that is called by name, but through an alias or as another type.
      if (auto* named = dyn_cast<Function>(call->getCalledOperand()->stripPointerCastsAndAliases()))
        graph[&function]->addCalledFunction(nullptr, graph[named]);
      if (!connected.insert(call->getFunctionType()).second) continue;
      for (Function* target : targets.lookup(call->getFunctionType()))
        graph[&function]->addCalledFunction(nullptr, graph[target]);
    }
  }
  return callers;
}

}  // namespace

uint64_t frame_bytes(const Function& function) {
  const DataLayout& layout = function.getDataLayout();
  uint64_t bytes = 0;
  for (const Argument& argument : function.args()) {
    if (argument.hasByValAttr()) bytes += layout.getTypeAllocSize(argument.getParamByValType());
  }
  for (const Instruction& instruction : function.front()) {
    const auto* variable = dyn_cast<AllocaInst>(&instruction);
    if (variable != nullptr && variable->isStaticAlloca())
      bytes = alignTo(bytes, variable->getAlign()) + *variable->getAllocationSize(layout);
  }
  if (!function.hasKernelCallingConv()) bytes += saved_bytes(function);
  return alignTo(bytes, kFrameAlignment);
}

DenseMap<const Function*, StackNeed> stack_needs(Module& module) {
  CallGraph graph(module);
  const DenseSet<const Function*> indirect_callers = connect_indirect_calls(graph);
  DenseMap<const Function*, StackNeed> needs;
  for (auto component = scc_begin(&graph); !component.isAtEnd(); ++component) {
    StackNeed need{.is_dynamic = component.hasCycle()};
    uint64_t own_bytes = 0;
    for (const CallGraphNode* node : *component) {
      const Function* function = node->getFunction();
      if (function == nullptr || function->isDeclaration()) continue;
      own_bytes += frame_bytes(*function);
      need.is_dynamic |= indirect_callers.contains(function) || has_dynamic_alloca(*function);
      for (const auto& [call, callee] : *node) {
        const StackNeed below = needs.lookup(callee->getFunction());
        need.bytes = std::max(need.bytes, below.bytes);
        need.is_dynamic |= below.is_dynamic;
      }
    }
    need.bytes += own_bytes;
    for (const CallGraphNode* node : *component) {
      if (node->getFunction() != nullptr) needs[node->getFunction()] = need;
    }
  }
  return needs;
}

void state_stack_needs(Module& module) {
  std::optional<uint64_t> deepest;
  for (const auto& [function, need] : stack_needs(module)) {
    if (function->hasKernelCallingConv() && need.is_dynamic)
      deepest = std::max(deepest.value_or(0), need.bytes);
  }
  if (!deepest) return;
  const std::string name = abi::device::kStackPrefix + std::to_string(*deepest);
  if (module.getNamedGlobal(name) != nullptr) return;
  constexpr unsigned kGlobalSpace = 1;
  Constant* value = ConstantInt::get(Type::getInt64Ty(module.getContext()), *deepest);
  auto* variable = new GlobalVariable(module, value->getType(), /*isConstant=*/true,
                                      GlobalValue::ExternalLinkage, value, name, nullptr,
                                      GlobalValue::NotThreadLocal, kGlobalSpace);
  variable->setVisibility(GlobalValue::ProtectedVisibility);
}

}  // namespace gantry::passes
