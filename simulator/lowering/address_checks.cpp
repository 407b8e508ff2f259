// Making a kernel ask the engine before it uses an address that a GPU might refuse.
//
// This comes after the host's optimiser, so loops have been vectorised as if there were no checks.
// Pointers that derive from one base lie in one object. So only the first use of each base is
// checked, unless the offsets could change its alignment. Other uses in a loop are checked when
// they reach a new page, or are misaligned.
#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include <algorithm>

#include "simulator/lowering/address_uses.h"
#include "simulator/lowering/passes.h"

namespace gantry::jit {
namespace {

using namespace llvm;

/// No instruction of a GPU needs more.
constexpr Align kWidestAccess = Align::Constant<16>();

bool is_registers(const Value* address) {
  const auto* variable = dyn_cast<GlobalVariable>(getUnderlyingObject(address));
  return variable != nullptr && variable->isThreadLocal();
}

/// The alignment of `base` if it is known to be legal: a variable, or a pointer in the registers.
MaybeAlign alignment_if_legal(const Value& base, const DataLayout& layout) {
  if (isa<AllocaInst, GlobalVariable>(base)) return base.getPointerAlignment(layout);
  const auto* load = dyn_cast<LoadInst>(&base);
  if (load != nullptr && is_registers(load->getPointerOperand())) return kWidestAccess;
  return std::nullopt;
}

CallInst* ask_engine(IRBuilder<>& builder, const char* hook, ArrayRef<Value*> arguments) {
  CallInst* call = call_hook(builder, hook, builder.getVoidTy(), arguments);
  call->getCalledFunction()->setCallingConv(CallingConv::PreserveAll);
  call->getCalledFunction()->addFnAttr(Attribute::NonLazyBind);
  call->setCallingConv(CallingConv::PreserveAll);
  call->setCannotMerge();  // Two that became one would have no line.
  return call;
}

/// The optimiser takes the line from an access that it moves, but what uses the value has one.
DebugLoc line_of(const Instruction& instruction) {
  const Instruction* nearest = &instruction;
  for (int step = 0; step < 4; ++step) {
    const DebugLoc& place = nearest->getDebugLoc();
    if (place && place.getLine() != 0) return place;
    if (nearest->use_empty()) break;
    nearest = cast<Instruction>(nearest->user_back());
  }
  return instruction.getDebugLoc();
}

class FunctionGuard {
 public:
  FunctionGuard(Function& function, sim::Vendor vendor, TargetLibraryInfo& library)
      : function_(function),
        is_nvidia_(vendor == sim::Vendor::kNvidia),
        dominators_(function),
        loops_(dominators_),
        assumptions_(function),
        evolution_(function, library, assumptions_, dominators_, loops_) {}

  void run() {
    // In this order, a check is planned before those that it makes needless.
    for (const DomTreeNode* node : depth_first(dominators_.getRootNode())) {
      for (Instruction& instruction : make_early_inc_range(*node->getBlock())) {
        for (const AddressUse& use : address_uses_of(instruction)) plan(instruction, use);
      }
    }
    for (const Check& check : checks_) insert(check);
    if (variables_.empty()) return;
    dominators_.recalculate(function_);
    PromoteMemToReg(variables_, dominators_);
  }

 private:
  struct Check {
    Instruction* instruction;
    AddressUse use;
    Value* loop_invariant_base;  ///< If set, only the first time through a loop counts.
    bool remembers_page;
  };

  void plan(Instruction& instruction, AddressUse use) {
    // AMD's hardware takes any alignment, and its code generator tests for the stack itself.
    use.alignment = is_nvidia_ ? std::min(use.alignment, kWidestAccess) : Align();
    use.is_atomic &= is_nvidia_;
    // It cannot see through NVIDIA's casts to the global space.
    const SCEV* address = evolution_.getSCEV(use.address->stripPointerCasts());
    const auto* known = dyn_cast<SCEVUnknown>(evolution_.getPointerBase(address));
    Value* base = known != nullptr ? known->getValue() : use.address;
    const bool follows_base =
        known != nullptr && evolution_.getMinTrailingZeros(evolution_.removePointerBase(address)) >=
                                Log2(use.alignment);
    if (follows_base && is_plainly_legal(*base, use)) return;

    SmallVector<size_t>& earlier = checks_of_base_[base];
    const auto covers = [&](size_t index) {
      const Check& other = checks_[index];
      return other.use.alignment >= use.alignment && (other.use.is_atomic || !use.is_atomic) &&
             dominators_.dominates(other.instruction, &instruction);
    };
    if (follows_base && any_of(reverse(earlier), covers)) return;
    if (follows_base && use.condition == nullptr) earlier.push_back(checks_.size());

    // Unoptimised code would keep a flag in memory, which costs as much as the check.
    const Loop* loop = loops_.getLoopFor(instruction.getParent());
    const bool is_repeated = !function_.hasOptNone() && loop != nullptr && use.condition == nullptr;
    const bool has_one_base = is_repeated && follows_base && loop->isLoopInvariant(base);
    checks_.push_back(
        {&instruction, use, has_one_base ? base : nullptr, is_repeated && !has_one_base});
  }

  bool is_plainly_legal(const Value& base, const AddressUse& use) const {
    if (is_registers(&base)) return true;
    const Value* object = base.stripPointerCasts();
    if (use.is_atomic && isa<AllocaInst>(object) && function_.hasOptNone()) return false;
    if (object != getUnderlyingObject(object)) {
      // A cast between address spaces has hidden a further offset.
      return use.alignment == Align() &&
             alignment_if_legal(*getUnderlyingObject(object), function_.getDataLayout());
    }
    const MaybeAlign alignment = alignment_if_legal(*object, function_.getDataLayout());
    return alignment && *alignment >= use.alignment;
  }

  /// A variable that says whether `check` is yet to be made since its base was computed.
  AllocaInst* flag_for(const Check& check) {
    AllocaInst*& flag =
        flags_[{check.loop_invariant_base, check.use.alignment.value(), check.use.is_atomic}];
    if (flag != nullptr) return flag;
    IRBuilder<> builder(&function_.front(), function_.front().begin());
    flag = variables_.emplace_back(builder.CreateAlloca(builder.getInt1Ty()));
    if (auto* base = dyn_cast<Instruction>(check.loop_invariant_base))
      builder.SetInsertPoint(*base->getInsertionPointAfterDef());
    builder.CreateStore(builder.getTrue(), flag);
    return flag;
  }

  /// Whether the address is misaligned, or in another page than the last time.
  Value* is_news(IRBuilder<>& builder, const AddressUse& use) {
    IRBuilder<> entry(&function_.front(), function_.front().begin());
    AllocaInst* last = variables_.emplace_back(entry.CreateAlloca(entry.getInt64Ty()));
    entry.CreateStore(entry.getInt64(UINT64_MAX), last);
    Value* page = builder.CreateAnd(builder.CreatePtrToInt(use.address, builder.getInt64Ty()),
                                    -sim::kPageBytes | (use.alignment.value() - 1));
    Value* has_changed = builder.CreateICmpNE(page, builder.CreateLoad(builder.getInt64Ty(), last));
    builder.CreateStore(page, last);  // The kernel ends if it is misaligned.
    return has_changed;
  }

  void insert(const Check& check) {
    AllocaInst* flag = check.loop_invariant_base != nullptr ? flag_for(check) : nullptr;
    IRBuilder<> builder(check.instruction);
    Value* condition = check.use.condition;
    if (flag != nullptr) condition = builder.CreateLoad(builder.getInt1Ty(), flag);
    if (check.remembers_page) condition = is_news(builder, check.use);
    if (condition != nullptr) {
      MDNode* weights = condition != check.use.condition
                            ? MDBuilder(builder.getContext()).createUnlikelyBranchWeights()
                            : nullptr;
      builder.SetInsertPoint(SplitBlockAndInsertIfThen(condition, check.instruction->getIterator(),
                                                       /*Unreachable=*/false, weights));
    }
    builder.SetCurrentDebugLocation(line_of(*check.instruction));
    ask_engine(builder, check.use.is_atomic ? "gantry_sim_atomic" : "gantry_sim_access",
               {convert(builder, check.use.address, builder.getPtrTy()),
                builder.getInt64(check.use.alignment.value())});
    if (flag != nullptr) IRBuilder<>(check.instruction).CreateStore(builder.getFalse(), flag);
  }

  Function& function_;
  bool is_nvidia_;
  DominatorTree dominators_;
  LoopInfo loops_;
  AssumptionCache assumptions_;
  ScalarEvolution evolution_;
  std::vector<Check> checks_;
  DenseMap<const Value*, SmallVector<size_t>> checks_of_base_;
  MapVector<std::tuple<const Value*, uint64_t, unsigned>, AllocaInst*> flags_;
  SmallVector<AllocaInst*> variables_;  ///< All that it has added.
};

}  // namespace

void check_calls(Module& module) {
  for (Function& function : module) {
    for (Instruction& instruction : instructions(function)) {
      auto* call = dyn_cast<CallBase>(&instruction);
      if (call == nullptr || !call->isIndirectCall()) continue;
      IRBuilder<> builder(call);
      ask_engine(builder, "gantry_sim_call",
                 convert(builder, call->getCalledOperand(), builder.getPtrTy()));
    }
  }
}

void check_accesses(Module& module, sim::Vendor vendor) {
  const TargetLibraryInfoImpl facts(module.getTargetTriple());
  TargetLibraryInfo library(facts);
  for (Function& function : module) {
    if (!function.isDeclaration()) FunctionGuard(function, vendor, library).run();
  }
}

}  // namespace gantry::jit
