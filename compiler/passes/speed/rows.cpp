#include "compiler/passes/speed/rows.h"

#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Support/KnownBits.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

#include "compiler/passes/speed/collapsed_indices.h"

namespace gantry::speed {

using namespace llvm;

namespace {

/// The 32-bit counter that `extension` makes 64 bits of, or null. The optimiser may have turned a
/// cast into shifts or a mask.
const SCEVAddRecExpr* extended_by(Instruction& extension, ScalarEvolution& evolution) {
  if (!extension.getType()->isIntegerTy(64)) return nullptr;
  const SCEV* narrow = nullptr;
  if (isa<SExtInst, ZExtInst>(extension)) {
    narrow = evolution.getSCEV(extension.getOperand(0));
  } else if (extension.isArithmeticShift()) {
    if (const auto* cast = dyn_cast<SCEVSignExtendExpr>(evolution.getSCEV(&extension)))
      narrow = cast->getOperand();
  } else if (extension.getOpcode() == Instruction::And) {
    if (const auto* cast = dyn_cast<SCEVZeroExtendExpr>(evolution.getSCEV(&extension)))
      narrow = cast->getOperand();
  }
  return narrow != nullptr && narrow->getType()->isIntegerTy(32) ? dyn_cast<SCEVAddRecExpr>(narrow)
                                                                 : nullptr;
}

/// Takes the size of an element out of each shift that extends a subscript.
void unscale_subscripts(Function& function) {
  using namespace PatternMatch;
  for (Instruction& shift : make_early_inc_range(instructions(function))) {
    Value* high = nullptr;
    uint64_t bits = 0;
    if (!shift.getType()->isIntegerTy(64) ||
        !match(&shift, m_AShr(m_Value(high), m_ConstantInt(bits))) || bits >= 32 ||
        computeKnownBits(high, function.getDataLayout()).countMinTrailingZeros() < 32)
      continue;
    IRBuilder<> builder(&shift);
    shift.replaceAllUsesWith(builder.CreateShl(builder.CreateAShr(high, 32), 32 - bits));
    shift.eraseFromParent();
  }
}

}  // namespace

void widen_subscripts(const Row& row) {
  unscale_subscripts(*row.done->getFunction());
  Analyses analyses(*row.done->getFunction());
  const Loop* loop = analyses.loops.getLoopFor(row.done->getParent());
  if (!loop->isInnermost() || any_of(index_divisions_in(*row.done->getFunction()),
                                     [&](CallBase* one) { return loop->contains(one); }))
    return;
  Instruction* entry = row.length->getParent()->getTerminator();
  SCEVExpander expander(analyses.evolution, "subscript", /*PreserveLCSSA=*/false);
  expander.disableCanonicalMode();
  const SmallVector<Use*> uses_of_length(make_pointer_range(row.length->uses()));
  IRBuilder<> outside(entry);
  Value* steps =
      outside.CreateSub(outside.CreateZExt(row.length, outside.getInt64Ty()), outside.getInt64(1));
  Value* overflow = steps;  // It has a bit in the upper half if a last subscript does not fit.
  SmallVector<std::pair<Instruction*, Value*>> widened;
  for (BasicBlock* block : loop->blocks()) {
    for (Instruction& extension : *block) {
      const SCEVAddRecExpr* narrow = extended_by(extension, analyses.evolution);
      if (narrow == nullptr || narrow->getLoop() != loop || !narrow->isAffine() ||
          !isa<SCEVConstant>(narrow->getOperand(1)) ||
          !expander.isSafeToExpandAt(narrow->getStart(), entry))
        continue;
      const bool is_signed = isa<SExtInst>(extension) || extension.isArithmeticShift();
      const int64_t step = cast<SCEVConstant>(narrow->getOperand(1))->getAPInt().getSExtValue();
      Value* start = outside.CreateIntCast(
          outside.CreateFreeze(expander.expandCodeFor(narrow->getStart(), nullptr, entry)),
          outside.getInt64Ty(), is_signed);
      Value* distance = outside.CreateSub(outside.CreateMul(steps, outside.getInt64(step)),
                                          outside.getInt64(is_signed ? INT32_MIN : 0));
      overflow = outside.CreateOr(overflow, outside.CreateAdd(start, distance));
      IRBuilder<> inside(&extension);
      widened.emplace_back(
          &extension,
          inside.CreateNSWAdd(start,
                              inside.CreateNSWMul(inside.CreateZExt(row.done, inside.getInt64Ty()),
                                                  inside.getInt64(step))));
    }
  }
  for (const auto& [extension, wide] : widened) extension->replaceAllUsesWith(wide);
  if (widened.empty()) return;
  Value* length =
      outside.CreateSelect(outside.CreateICmpULE(overflow, outside.getInt64(UINT32_MAX)),
                           row.length, ConstantInt::get(row.length->getType(), 1));
  // As a branch, the test does not hold up the next row.
  cast<Instruction>(length)->setMetadata(
      LLVMContext::MD_prof, MDBuilder(outside.getContext()).createLikelyBranchWeights());
  for (Use* use : uses_of_length) use->set(length);
}

}  // namespace gantry::speed
