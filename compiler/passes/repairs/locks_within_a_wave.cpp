// The lanes of an AMD wave run in lockstep, so one that has taken a lock stands still while its
// neighbours wait for it, for ever. A loop on omp_test_lock is no better, because the optimiser
// moves the unlock out of it. So the lanes take turns at all the code from a lock to its unlock, as
// Clang has them do at a critical construct, and Flang does not.
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicsAMDGPU.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/CodeExtractor.h>

#include "compiler/passes/calls.h"
#include "compiler/passes/repairs.h"

namespace gantry::repairs {
namespace {

using namespace llvm;
using Functions = SetVector<Function*>;

Functions named(Module& module, ArrayRef<const char*> names) {
  Functions functions;
  for (const char* name : names) {
    if (Function* function = module.getFunction(name)) functions.insert(function);
  }
  return functions;
}

/// Adds the callers of `functions`, and theirs, but for those in `except`.
Functions with_callers(Functions functions, const Functions& except = {}) {
  for (size_t i = 0; i < functions.size(); ++i) {
    for (CallBase* call : passes::calls_of(functions[i])) {
      if (!except.contains(call->getFunction())) functions.insert(call->getFunction());
    }
  }
  return functions;
}

bool calls_one_of(const Instruction& instruction, const Functions& functions) {
  const auto* call = dyn_cast<CallBase>(&instruction);
  return call != nullptr && functions.contains(call->getCalledFunction());
}

/// A function that only locks, or only unlocks, counts as the routine that it calls.
struct Routines {
  explicit Routines(Module& module) {
    locking =
        named(module, {"omp_set_lock", "omp_test_lock", "omp_set_nest_lock", "omp_test_nest_lock",
                       "__kmpc_critical", "__kmpc_critical_with_hint", "__cxa_guard_acquire"});
    unlocking = named(module, {"omp_unset_lock", "omp_unset_nest_lock", "__kmpc_end_critical",
                               "__cxa_guard_release"});
    const Functions may_lock = with_callers(locking);
    locking = with_callers(locking, with_callers(unlocking));
    unlocking = with_callers(unlocking, may_lock);
    meeting = with_callers(named(
        module, {"llvm.amdgcn.s.barrier", "llvm.amdgcn.wave.barrier", "llvm.amdgcn.ds.bpermute"}));
  }

  Functions locking;
  Functions unlocking;
  Functions meeting;  ///< The lanes must reach these together.
};

/// The calls that may give up the lock which `lock` takes, or one that is taken while it is held.
SmallVector<Instruction*> find_unlocks(Instruction& lock, const Routines& routines) {
  constexpr int kMostDepth = 4;
  SetVector<Instruction*> unlocks;
  SetVector<std::pair<Instruction*, int>> starts;
  starts.insert({lock.getNextNode(), 1});
  for (size_t i = 0; i < starts.size(); ++i) {
    auto [next, depth] = starts[i];
    BasicBlock* block = next->getParent();
    for (; next != nullptr && depth > 0; next = next->getNextNode()) {
      if (next == &lock) {
        depth = 0;
      } else if (calls_one_of(*next, routines.locking)) {
        depth = std::min(depth + 1, kMostDepth);
      } else if (calls_one_of(*next, routines.unlocking)) {
        unlocks.insert(next);
        --depth;
      }
    }
    if (depth == 0) continue;
    for (BasicBlock* successor : successors(block)) starts.insert({&successor->front(), depth});
  }
  return to_vector(unlocks);
}

/// The blocks between the last point that all these calls come after, and the calls. Its first
/// block is its only entry.
SetVector<BasicBlock*> find_region(Instruction& lock, ArrayRef<Instruction*> unlocks) {
  BasicBlock* start = SplitBlock(lock.getParent(), &lock);
  for (Instruction* unlock : unlocks) SplitBlock(unlock->getParent(), unlock->getNextNode());
  const DominatorTree dominators(*lock.getFunction());
  for (Instruction* unlock : unlocks)
    start = dominators.findNearestCommonDominator(start, unlock->getParent());
  if (start != lock.getParent()) start = SplitBlock(start, start->getTerminator());

  SetVector<BasicBlock*> region;
  region.insert(start);
  for (Instruction* unlock : unlocks) region.insert(unlock->getParent());
  for (size_t i = 1; i < region.size(); ++i) region.insert_range(predecessors(region[i]));
  return region;
}

/// Puts `call` in a loop over the active lanes, which all of them go round together.
void take_turns_at(CallInst& call) {
  IRBuilder<> builder(&call);
  Type* mask = builder.getInt64Ty();
  Value* active = builder.CreateIntrinsic(Intrinsic::amdgcn_ballot, {mask}, {builder.getTrue()});
  Value* all = builder.getInt32(UINT32_MAX);
  Value* lane = builder.CreateIntrinsic(
      Intrinsic::amdgcn_mbcnt_hi,
      {all, builder.CreateIntrinsic(Intrinsic::amdgcn_mbcnt_lo, {all, builder.getInt32(0)})});
  BasicBlock* before = call.getParent();
  BasicBlock* head = SplitBlock(before, &call);
  BasicBlock* turn = SplitBlock(head, &call);
  BasicBlock* latch = SplitBlock(turn, call.getNextNode());
  BasicBlock* after = SplitBlock(latch, &latch->front());

  builder.SetInsertPoint(head->getTerminator());
  PHINode* waiting = builder.CreatePHI(mask, 2);
  if (!call.use_empty()) {  // It tells which way the lane has left the region.
    PHINode* so_far = builder.CreatePHI(call.getType(), 2);
    PHINode* result = PHINode::Create(call.getType(), 2, "", latch->begin());
    call.replaceAllUsesWith(result);
    so_far->addIncoming(Constant::getNullValue(call.getType()), before);
    so_far->addIncoming(result, latch);
    result->addIncoming(so_far, head);
    result->addIncoming(&call, turn);
  }
  Value* first = builder.CreateBinaryIntrinsic(Intrinsic::cttz, waiting, builder.getTrue());
  builder.CreateCondBr(builder.CreateICmpEQ(first, builder.CreateZExt(lane, mask)), turn, latch);
  head->back().eraseFromParent();

  builder.SetInsertPoint(latch->getTerminator());
  builder.CreateIntrinsic(Intrinsic::amdgcn_wave_barrier, {});
  Value* left = builder.CreateAnd(waiting, builder.CreateSub(waiting, builder.getInt64(1)));
  builder.CreateCondBr(builder.CreateIsNull(left), after, head);
  latch->back().eraseFromParent();
  waiting->addIncoming(active, before);
  waiting->addIncoming(left, latch);
}

void serialize(CallBase& lock, const Routines& routines) {
  const SmallVector<Instruction*> unlocks = find_unlocks(lock, routines);
  if (unlocks.empty()) return;
  const SetVector<BasicBlock*> region = find_region(lock, unlocks);
  for (BasicBlock* block : region) {
    if (any_of(*block, [&](const Instruction& one) { return calls_one_of(one, routines.meeting); }))
      return;
  }
  const CodeExtractorAnalysisCache cache(*lock.getFunction());
  CodeExtractor extractor(region.getArrayRef(), nullptr, false, nullptr, nullptr, nullptr, false,
                          /*AllowAlloca=*/true);
  if (Function* extracted = extractor.extractCodeRegion(cache)) {
    // It has its caller's attributes, and the optimiser takes a kernel to see no caller's stack.
    extracted->removeFnAttr("kernel");
    extracted->setConvergent();
    take_turns_at(*cast<CallInst>(extracted->user_back()));
  }
}

}  // namespace

void locks_within_a_wave(Module& module) {
  if (!module.getTargetTriple().isAMDGCN()) return;
  const Routines routines(module);
  Functions in_turns_already;
  for (CallBase* call : passes::calls_of(module, "__kmpc_syncwarp"))
    in_turns_already.insert(call->getFunction());

  Functions callers;
  for (Function* routine : routines.locking) {
    for (CallBase* call : passes::calls_of(routine)) {
      if (!routine->getName().starts_with("__kmpc_critical") ||
          !in_turns_already.contains(call->getFunction()))
        callers.insert(call->getFunction());
    }
  }
  for (Function* function : callers) {
    SmallVector<CallBase*> locks;
    for (BasicBlock* block : ReversePostOrderTraversal(function)) {
      for (Instruction& instruction : *block) {
        if (calls_one_of(instruction, routines.locking))
          locks.push_back(cast<CallBase>(&instruction));
      }
    }
    // One that has moved lies in the region of an earlier one.
    for (CallBase* lock : locks) {
      if (lock->getFunction() == function) serialize(*lock, routines);
    }
  }
}

}  // namespace gantry::repairs
