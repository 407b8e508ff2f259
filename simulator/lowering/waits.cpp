// The places where a simulated thread may have to let others run.
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/ADT/SCCIterator.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>

#include <algorithm>
#include <cstddef>

#include "simulator/engine/hooks.h"
#include "simulator/lowering/passes.h"

namespace gantry::jit {
namespace {

using namespace llvm;

void add_references(const Value* value, Globals& found) {
  if (const auto* global = dyn_cast<GlobalValue>(value)) {
    found.insert(global);
  } else if (const auto* constant = dyn_cast<Constant>(value)) {
    for (const Value* operand : constant->operands()) add_references(operand, found);
  }
}

/// A call through a pointer may go to any function whose address is taken.
void add_references(const Instruction& instruction, Globals& found) {
  for (const Value* operand : instruction.operands()) add_references(operand, found);
  const auto* call = dyn_cast<CallBase>(&instruction);
  if (call == nullptr || !call->isIndirectCall()) return;
  const auto is_kernel_list = [](const User* user) {
    return user->hasOneUser() && user->user_back()->getName() == "gantry.kernels";
  };
  for (const Function& function : *instruction.getModule()) {
    if (function.hasAddressTaken() && none_of(function.users(), is_kernel_list))
      found.insert(&function);
  }
}

/// The address that `instruction` reads, if another thread's write may be what it looks for. After
/// an `omp flush` that may be any address, which a null constant stands for.
Value* polled_address(Instruction& instruction) {
  const auto* fence = dyn_cast<FenceInst>(&instruction);
  if (fence != nullptr && fence->getSyncScopeID() == SyncScope::System)
    return ConstantPointerNull::get(PointerType::getUnqual(instruction.getContext()));
  const bool is_poll = isa<AtomicRMWInst, AtomicCmpXchgInst>(instruction) ||
                       (isa<LoadInst>(instruction) && !cast<LoadInst>(instruction).isSimple());
  if (!is_poll || instruction.use_empty()) return nullptr;
  Value* address = instruction.getOperand(0);
  return isa<AllocaInst>(address->stripInBoundsOffsets()) ? nullptr : address;
}

void add_poll(Instruction& read, Value* address) {
  IRBuilder<> builder(read.getNextNode());
  builder.SetCurrentDebugLocation(read.getDebugLoc());
  Value* value = isa<AtomicCmpXchgInst>(read) ? builder.CreateExtractValue(&read, 0) : &read;
  if (!value->getType()->isSingleValueType()) value = builder.getInt64(0);
  Value* has_written = isa<AtomicCmpXchgInst>(read) ? builder.CreateExtractValue(&read, 1)
                                                    : builder.getInt1(isa<AtomicRMWInst>(read));
  call_hook(builder, "gantry_sim_poll", builder.getVoidTy(),
            {convert(builder, address, builder.getPtrTy()),
             convert(builder, value, builder.getInt64Ty()), has_written})
      ->addParamAttr(2, Attribute::ZExt);
}

/// Extends the thread's path before each of a function's `calls`. A call adds its own position,
/// after the position and the iteration of each loop that it is in.
class PathWriter {
 public:
  explicit PathWriter(Function& function) : loops_(DominatorTree(function)) {
    // In this order, whatever can follow an instruction in the same iteration comes after it.
    for (const BasicBlock* block : ReversePostOrderTraversal(&function)) {
      positions_.try_emplace(block, positions_.size());
      for (const Instruction& instruction : *block)
        positions_.try_emplace(&instruction, positions_.size());
    }
    IRBuilder<> builder(&function.front(), function.front().begin());
    builder.SetCurrentDebugLocation({});
    path_end_ = builder.CreateInBoundsPtrAdd(
        builder.CreateThreadLocalAddress(function.getParent()->getNamedGlobal("gantry_sim_thread")),
        builder.getInt64(offsetof(sim::ThreadRegisters, path_end)));
    callers_end_ = builder.CreateLoad(builder.getPtrTy(), path_end_);
  }

  void write_before(CallBase& call) {
    IRBuilder<> builder(&call);
    SmallVector<Value*> words{builder.getInt32(positions_.lookup(&call))};
    for (const Loop* loop = loops_.getLoopFor(call.getParent()); loop != nullptr;
         loop = loop->getParentLoop()) {
      words.append({iteration_of(*loop), builder.getInt32(positions_.lookup(loop->getHeader()))});
    }
    Value* end = callers_end_;
    for (Value* word : reverse(words)) {
      builder.CreateStore(word, end);
      end = builder.CreateConstGEP1_32(builder.getInt32Ty(), end, 1);
    }
    builder.CreateStore(end, path_end_);
  }

 private:
  Value* iteration_of(const Loop& loop) {
    PHINode*& iteration = iterations_[&loop];
    if (iteration != nullptr) return iteration;
    BasicBlock* header = loop.getHeader();
    IRBuilder<> builder(header, header->getFirstNonPHIIt());
    iteration = builder.CreatePHI(builder.getInt32Ty(), 2);
    Value* next = builder.CreateAdd(iteration, builder.getInt32(1));
    for (BasicBlock* from : predecessors(header))
      iteration->addIncoming(loop.contains(from) ? next : builder.getInt32(0), from);
    return iteration;
  }

  LoopInfo loops_;
  DenseMap<const Value*, uint32_t> positions_;
  DenseMap<const Loop*, PHINode*> iterations_;
  Value* path_end_;
  Value* callers_end_;
};

/// The calls that may lead to one of `targets`, by the function that makes them.
MapVector<Function*, SmallVector<CallBase*>> calls_leading_to(ArrayRef<Function*> targets) {
  MapVector<Function*, SmallVector<CallBase*>> calls;
  const auto add = [&](CallBase& call) { calls[call.getFunction()].push_back(&call); };
  bool has_indirect_calls = false;
  for (size_t i = 0; i < targets.size() + calls.size(); ++i) {
    Function& callee = *(i < targets.size() ? targets[i] : calls.begin()[i - targets.size()].first);
    for (const Use& use : callee.uses()) {
      auto* call = dyn_cast<CallBase>(use.getUser());
      if (call != nullptr && call->isCallee(&use)) add(*call);
    }
    if (!callee.hasAddressTaken() || std::exchange(has_indirect_calls, true)) continue;
    for (Function& function : *callee.getParent()) {
      for (Instruction& instruction : instructions(function)) {
        auto* call = dyn_cast<CallBase>(&instruction);
        if (call != nullptr && call->getCalledFunction() == nullptr) add(*call);
      }
    }
  }
  return calls;
}

}  // namespace

void add_all_reachable(Globals& found) {
  for (size_t i = 0; i < found.size(); ++i) {
    if (const auto* function = dyn_cast<Function>(found[i])) {
      for (const Instruction& instruction : instructions(*function))
        add_references(instruction, found);
    } else {
      for (const Value* operand : found[i]->operands()) add_references(operand, found);
    }
  }
}

Globals reachable_from(const Function& function) {
  Globals found;
  found.insert(&function);
  add_all_reachable(found);
  return found;
}

void add_polls(Module& module) {
  DenseSet<const BasicBlock*> in_cycles;
  Globals called_in_cycles;
  for (const Function& function : module) {
    if (function.isDeclaration()) continue;
    for (auto component = scc_begin(&function); !component.isAtEnd(); ++component) {
      if (!component.hasCycle()) continue;
      for (const BasicBlock* block : *component) {
        in_cycles.insert(block);
        for (const Instruction& instruction : *block) add_references(instruction, called_in_cycles);
      }
    }
  }
  add_all_reachable(called_in_cycles);

  for (Function& function : module) {
    for (BasicBlock& block : function) {
      if (!called_in_cycles.contains(&function) && !in_cycles.contains(&block)) continue;
      for (Instruction& instruction : make_early_inc_range(block)) {
        if (Value* address = polled_address(instruction)) add_poll(instruction, address);
      }
    }
  }
}

void add_paths(Module& module, sim::Vendor vendor) {
  SmallVector<Function*> hooks{module.getFunction("gantry_sim_converge")};
  // In lockstep it matters too whether a lane that spins is behind or ahead.
  if (vendor == sim::Vendor::kAmd) {
    for (const char* name : {"gantry_sim_keep_step", "gantry_sim_poll", "gantry_sim_sleep"})
      hooks.push_back(module.getFunction(name));
  }
  erase(hooks, nullptr);
  for (const auto& [function, calls] : calls_leading_to(hooks)) {
    PathWriter writer(*function);
    for (CallBase* call : calls) writer.write_before(*call);
  }
}

bool may_wait(const Function& function) {
  const Globals reachable = reachable_from(function);
  constexpr std::array kHooks{"barrier", "meet", "converge", "keep_step", "poll", "sleep"};
  return any_of(kHooks, [&](const char* hook) {
    return reachable.contains(function.getParent()->getFunction(std::string("gantry_sim_") + hook));
  });
}

}  // namespace gantry::jit
