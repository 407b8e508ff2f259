// A collapsed nest is one loop that divides its counter to get each index. On a CPU it becomes a
// nest again: the quotient is the same for a whole row, so a new outer loop counts it up,
// and the inner loop can be vectorised.
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/LoopUtils.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

#include "compiler/passes/calls.h"
#include "compiler/passes/speed/collapsed_indices.h"
#include "compiler/passes/speed/rows.h"
#include "compiler/passes/speed/speed.h"

namespace gantry::speed {

using namespace llvm;

namespace {

/// `first` is the dividend in the first iteration, and `count` the number of iterations.
Row split_into_rows(Loop& loop, CallBase& division, Value* first, Value* count) {
  BasicBlock* before = loop.getLoopPreheader();
  BasicBlock* header = loop.getHeader();
  BasicBlock* latch = loop.getLoopLatch();
  auto* branch = cast<BranchInst>(latch->getTerminator());
  BasicBlock* after = branch->getSuccessor(branch->getSuccessor(0) == header ? 1 : 0);
  BasicBlock* row_start =
      BasicBlock::Create(header->getContext(), "row", header->getParent(), header);
  BasicBlock* row_end =
      BasicBlock::Create(header->getContext(), "row.end", header->getParent(), after);
  before->getTerminator()->replaceSuccessorWith(header, row_start);
  after->replacePhiUsesWith(latch, row_end);

  // Frozen, so that the analysis of the next loop does not try to divide again.
  IRBuilder<> builder(before->getTerminator());
  Value* divisor = division.getArgOperand(1);
  Value* first_quotient = builder.CreateFreeze(builder.CreateUDiv(first, divisor));
  Value* first_rest = builder.CreateSub(builder.CreateMul(first_quotient, divisor),
                                        builder.CreateSub(first, divisor));

  builder.SetInsertPoint(row_start);
  builder.SetCurrentDebugLocation(division.getDebugLoc());
  const auto carry = [&](Value* initial) {
    PHINode* carried = builder.CreatePHI(initial->getType(), 2);
    carried->addIncoming(initial, before);
    return carried;
  };
  for (PHINode& variable : header->phis()) {
    const int entry = variable.getBasicBlockIndex(before);
    PHINode* carried = carry(variable.getIncomingValue(entry));
    carried->addIncoming(variable.getIncomingValueForBlock(latch), row_end);
    variable.setIncomingValue(entry, carried);
    variable.setIncomingBlock(entry, row_start);
  }
  PHINode* quotient = carry(first_quotient);
  PHINode* rest_of_row = carry(first_rest);
  PHINode* left = carry(count);
  auto* length =
      cast<Instruction>(builder.CreateBinaryIntrinsic(Intrinsic::umin, left, rest_of_row));
  builder.CreateBr(header);

  builder.SetInsertPoint(header, header->begin());
  PHINode* done = builder.CreatePHI(count->getType(), 2);
  builder.SetInsertPoint(branch);
  Value* next = builder.CreateNUWAdd(done, ConstantInt::get(count->getType(), 1));
  done->addIncoming(Constant::getNullValue(count->getType()), row_start);
  done->addIncoming(next, latch);
  builder.CreateCondBr(builder.CreateICmpNE(next, length), header, row_end)
      ->copyMetadata(*branch, LLVMContext::MD_loop);
  branch->eraseFromParent();

  builder.SetInsertPoint(row_end);
  Value* is_whole = builder.CreateICmpEQ(rest_of_row, length);
  quotient->addIncoming(
      builder.CreateNUWAdd(quotient, builder.CreateZExt(is_whole, count->getType())), row_end);
  rest_of_row->addIncoming(
      builder.CreateSelect(is_whole, divisor, builder.CreateSub(rest_of_row, length)), row_end);
  left->addIncoming(builder.CreateSub(left, length), row_end);
  builder.CreateCondBr(builder.CreateICmpNE(left, length), row_start, after);
  division.replaceAllUsesWith(quotient);
  division.eraseFromParent();
  return {.done = done, .length = length};
}

/// Whether iterations could meet only in memory that other teams use too, where that would be a
/// race.
bool has_nothing_of_its_own(const Function& function) {
  return all_of(instructions(function), [](const Instruction& one) {
    if (const auto* variable = dyn_cast<AllocaInst>(&one)) {
      const Type* type = variable->getAllocatedType();
      return !variable->isArrayAllocation() &&
             (!type->isAggregateType() ||
              (type->isArrayTy() && type->getArrayElementType()->isPointerTy()));
    }
    const StringRef callee = passes::callee_name(&one);
    return !isa<CallBase>(one) || !one.mayReadOrWriteMemory() || isa<IntrinsicInst>(one) ||
           (callee.starts_with("__kmpc_") && !callee.contains("alloc") &&
            !callee.contains("fork") && !callee.contains("critical"));
  });
}

/// Spares the vectoriser its tests for overlap, which a short row cannot afford.
void declare_independent(Loop& loop) {
  LLVMContext& context = loop.getHeader()->getContext();
  MDNode* group = MDNode::getDistinct(context, {});
  for (BasicBlock* block : loop.blocks()) {
    for (Instruction& access : *block) {
      const Value* address = getLoadStorePointerOperand(&access);
      if (address != nullptr && !access.isAtomic() && !access.isVolatile() &&
          !isa<AllocaInst>(getUnderlyingObject(address)))
        access.setMetadata(
            LLVMContext::MD_access_group,
            uniteAccessGroups(access.getMetadata(LLVMContext::MD_access_group), group));
    }
  }
  MDNode* property =
      MDNode::get(context, {MDString::get(context, "llvm.loop.parallel_accesses"), group});
  loop.setLoopID(makePostTransformationMetadata(context, loop.getLoopID(), {}, {property}));
}

/// The vectoriser interleaves a stencil's own loop twice. In a row it counts the sums that make the
/// subscripts, which later become addressing modes, and finds the body too large.
void interleave_stencil(Loop& loop) {
  constexpr const char* kHint = "llvm.loop.interleave.count";
  constexpr size_t kFewestAccesses = 4;
  constexpr size_t kMostAccesses = 8;
  const auto is_sum = [](const PHINode& one) { return one.getType()->isFloatingPointTy(); };
  const size_t accesses = count_if(*loop.getHeader(), IsaPred<LoadInst, StoreInst>);
  if (loop.getNumBlocks() == 1 && accesses >= kFewestAccesses && accesses <= kMostAccesses &&
      none_of(loop.getHeader()->phis(), is_sum) && findOptionMDForLoop(&loop, kHint) == nullptr)
    addStringMetadataToLoop(&loop, kHint, 2);
}

bool split_one_loop(Function& function) {
  Analyses analyses(function);
  ScalarEvolution& evolution = analyses.evolution;
  for (CallBase* division : index_divisions_in(function)) {
    const auto* dividend = dyn_cast<SCEVAddRecExpr>(evolution.getSCEV(division->getArgOperand(0)));
    if (dividend == nullptr || !dividend->isAffine() ||
        !dividend->getStepRecurrence(evolution)->isOne())
      continue;
    Loop& loop = *analyses.loops.getLoopFor(dividend->getLoop()->getHeader());
    if (!loop.contains(division) || !loop.isLoopSimplifyForm() || !loop.isRotatedForm() ||
        !isa<BranchInst>(loop.getLoopLatch()->getTerminator()) ||
        !loop.isLoopInvariant(division->getArgOperand(1)))
      continue;
    const SCEV* repeats = evolution.getExitCount(&loop, loop.getLoopLatch());
    Type* type = division->getType();
    if (isa<SCEVCouldNotCompute>(repeats)) continue;
    const SCEV* count = evolution.getAddExpr(evolution.getTruncateOrZeroExtend(repeats, type),
                                             evolution.getOne(type));
    SCEVExpander expander(evolution, "row", /*PreserveLCSSA=*/false);
    Instruction* entry = loop.getLoopPreheader()->getTerminator();
    if (!expander.isSafeToExpandAt(count, entry) ||
        !expander.isSafeToExpandAt(dividend->getStart(), entry))
      continue;
    if (function.hasFnAttribute(kUnorderedAttribute) && has_nothing_of_its_own(function))
      declare_independent(loop);
    interleave_stencil(loop);
    Value* first = expander.expandCodeFor(dividend->getStart(), type, entry);
    widen_subscripts(
        split_into_rows(loop, *division, first, expander.expandCodeFor(count, type, entry)));
    return true;
  }
  return false;
}

}  // namespace

void restore_nests(Function& function) {
  do {
    simplify(function, "early-cse,loop-mssa(licm)");
  } while (split_one_loop(function));
  unmark_index_divisions(function, IndexBits::kAny);
  simplify(function,
           "instcombine<no-verify-fixpoint>,loop-mssa(licm),loop(indvars),instcombine<no-verify-"
           "fixpoint>");
}

}  // namespace gantry::speed
