// AMD's lockstep. Lanes run one after another here, so it takes a meeting wherever a lane could
// tell that it is ahead of the others: after a loop that polls, and before a write that one may
// wait for.
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>

#include "simulator/lowering/passes.h"

namespace gantry::jit {
namespace {

using namespace llvm;

/// A compare-and-swap that retries with the value which it has just seen waits for nobody.
bool is_lock_free_retry(const CallBase& poll, const Loop& loop) {
  const auto* written = dyn_cast<ExtractValueInst>(poll.getArgOperand(2));
  const auto* swap =
      written != nullptr ? dyn_cast<AtomicCmpXchgInst>(written->getOperand(0)) : nullptr;
  const auto* expected = swap != nullptr ? dyn_cast<PHINode>(swap->getCompareOperand()) : nullptr;
  return expected != nullptr && expected->getParent() == loop.getHeader();
}

/// Where lanes come out of the innermost loop around each poll, which may be in a caller.
SetVector<BasicBlock*> exits_of_waiting_loops(Function& poll) {
  SetVector<BasicBlock*> exits;
  DenseMap<Function*, LoopInfo> loops;
  SetVector<Function*> polling;
  polling.insert(&poll);
  for (size_t i = 0; i < polling.size(); ++i) {
    for (User* user : polling[i]->users()) {
      auto* call = dyn_cast<CallBase>(user);
      if (call == nullptr || call->getCalledFunction() != polling[i]) continue;
      Function* caller = call->getFunction();
      if (!loops.contains(caller)) loops.try_emplace(caller, DominatorTree(*caller));
      const Loop* loop = loops[caller].getLoopFor(call->getParent());
      if (loop == nullptr) {
        if (!caller->doesNotReturn()) polling.insert(caller);
      } else if (polling[i] != &poll || !is_lock_free_retry(*call, *loop)) {
        SmallVector<BasicBlock*> own;
        loop->getUniqueExitBlocks(own);
        exits.insert_range(own);
      }
    }
  }
  return exits;
}

/// The address that `instruction` writes, if it looks like a signal to another thread. A relaxed
/// update is far more often a sum, and meeting before each would make those kernels slow.
Value* signalled_address(Instruction& instruction) {
  Value* address = nullptr;
  if (auto* store = dyn_cast<StoreInst>(&instruction); store != nullptr && !store->isSimple())
    address = store->getPointerOperand();
  auto* update = dyn_cast<AtomicRMWInst>(&instruction);
  if (update != nullptr && update->use_empty() &&
      (update->getOperation() == AtomicRMWInst::Xchg || isReleaseOrStronger(update->getOrdering())))
    address = update->getPointerOperand();
  return address == nullptr || isa<AllocaInst>(getUnderlyingObject(address)) ? nullptr : address;
}

void keep_step(Instruction& before, Value* address) {
  IRBuilder<> builder(&before);
  call_hook(builder, "gantry_sim_keep_step", builder.getVoidTy(),
            convert(builder, address, builder.getPtrTy()));
}

}  // namespace

void add_lockstep(Module& module, const std::vector<KernelPlan>& kernels) {
  Function* poll = module.getFunction("gantry_sim_poll");
  if (poll == nullptr) return;
  for (BasicBlock* exit : exits_of_waiting_loops(*poll)) {
    keep_step(*exit->getFirstInsertionPt(),
              ConstantPointerNull::get(PointerType::getUnqual(module.getContext())));
  }

  Globals beside_waits;
  for (const KernelPlan& kernel : kernels) {
    const Globals reachable = reachable_from(*kernel.function);
    if (reachable.contains(module.getFunction("gantry_sim_keep_step")))
      beside_waits.insert_range(reachable);
  }
  for (Function& function : module) {
    if (!beside_waits.contains(&function)) continue;
    for (Instruction& instruction : instructions(function)) {
      if (Value* address = signalled_address(instruction)) keep_step(instruction, address);
    }
  }
}

}  // namespace gantry::jit
