// Making an image count its own costs: see simulator/costs/hooks.h.
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include <map>

#include "simulator/costs/hooks.h"
#include "simulator/costs/interface.h"
#include "simulator/lowering/passes.h"
#include "simulator/lowering/places.h"
#include "simulator/lowering/variables.h"

namespace gantry::jit {
namespace {

using namespace llvm;
using costs::Operation;

/// A costs::Site before it is laid out.
struct Site {
  Operation operation;
  const DILocation* place = nullptr;
  uint32_t amount = 0;
  uint32_t guard = costs::kNoSite;
  const GlobalVariable* variable = nullptr;
};

using Work = std::pair<Operation, uint32_t>;

Work floating(const Type* type, uint32_t each) {
  const auto* vector = dyn_cast<FixedVectorType>(type);
  return {type->getScalarType()->isDoubleTy() ? Operation::kFloat64 : Operation::kFloat32,
          each * (vector != nullptr ? vector->getNumElements() : 1)};
}

Work work_of_call(const CallBase& call) {
  const StringRef name = call.getCalledOperand()->getName();
  const auto mentions = [&](std::initializer_list<StringRef> words) {
    return any_of(words, [&](StringRef word) { return name.contains(word); });
  };
  const Function* callee = call.getCalledFunction();
  if (callee == nullptr || !callee->isDeclaration()) return {Operation::kInteger, 1};
  if (mentions({"nvvm.barrier", "amdgcn.s.barrier"})) return {Operation::kBarrier, 1};
  if (isAssumeLikeIntrinsic(&call)) return {Operation::kInteger, 0};
  if (!call.getType()->isFPOrFPVectorTy() || mentions({"shfl", "lane", "dpp"}))
    return {Operation::kInteger, 1};
  if (mentions({"fmuladd", ".fma", "_fma"}) && !mentions({"fmax"}))
    return floating(call.getType(), 2);
  if (mentions({"min", "max", "abs", "sign", "floor", "ceil", "trunc", "rint", "add", "mul"}))
    return floating(call.getType(), 1);
  return {Operation::kSpecial, 1};
}

/// What an instruction that is no access or branch amounts to.
Work work_of(const Instruction& instruction) {
  switch (instruction.getOpcode()) {
    case Instruction::FAdd:
    case Instruction::FSub:
    case Instruction::FMul:
      return floating(instruction.getType(), 1);
    case Instruction::FDiv:
    case Instruction::FRem:
      return {Operation::kSpecial, 1};
    case Instruction::UDiv:
    case Instruction::SDiv:
    case Instruction::URem:
    case Instruction::SRem:
      return {isa<Constant>(instruction.getOperand(1)) ? Operation::kInteger : Operation::kSpecial,
              1};
    case Instruction::Call:
      return work_of_call(cast<CallBase>(instruction));
    default:
      break;
  }
  const auto* step = dyn_cast<GetElementPtrInst>(&instruction);
  const bool is_free = isa<PHINode, AllocaInst, AddrSpaceCastInst, BitCastInst, TruncInst, ZExtInst,
                           FreezeInst, ExtractValueInst, InsertValueInst>(instruction) ||
                       instruction.getOpcode() == Instruction::FNeg || instruction.isTerminator() ||
                       (step != nullptr && step->hasAllConstantIndices());
  return {Operation::kInteger, is_free ? 0 : 1};
}

struct Access {
  Operation operation;
  Value* address;
  Value* bytes;
};

SmallVector<Access, 2> accesses_of(Instruction& instruction) {
  const auto size_of = [&](Type* type) {
    return IRBuilder<>(&instruction).getInt64(instruction.getDataLayout().getTypeStoreSize(type));
  };
  if (Value* address = getLoadStorePointerOperand(&instruction)) {
    return {{isa<LoadInst>(instruction) ? Operation::kLoad : Operation::kStore, address,
             size_of(getLoadStoreType(&instruction))}};
  }
  if (isa<AtomicRMWInst, AtomicCmpXchgInst>(instruction)) {
    return {{Operation::kAtomic, instruction.getOperand(0),
             size_of(instruction.getOperand(1)->getType())}};
  }
  auto* bulk = dyn_cast<MemIntrinsic>(&instruction);
  if (bulk == nullptr) return {};
  SmallVector<Access, 2> accesses{{Operation::kStore, bulk->getRawDest(), bulk->getLength()}};
  if (auto* move = dyn_cast<MemTransferInst>(bulk))
    accesses.push_back({Operation::kLoad, move->getRawSource(), bulk->getLength()});
  return accesses;
}

Value* condition_of(Instruction& instruction) {
  if (auto* choice = dyn_cast<SwitchInst>(&instruction)) return choice->getCondition();
  auto* branch = dyn_cast<BranchInst>(&instruction);
  return branch != nullptr && branch->isConditional() ? branch->getCondition() : nullptr;
}

class FunctionCounter {
 public:
  FunctionCounter(Function& function, std::vector<Site>& sites)
      : function_(function),
        sites_(sites),
        dominators_(function),
        post_dominators_(function),
        loops_(dominators_) {}

  void run() {
    const ReversePostOrderTraversal order(&function_);
    std::vector<std::vector<Instruction*>> originals;
    for (BasicBlock* block : order) {
      const auto all = make_pointer_range(*block);
      originals.emplace_back(all.begin(), all.end());
    }
    IRBuilder<> entry(&function_.front(), function_.front().getFirstNonPHIOrDbgOrAlloca());
    entry_position_ = function_.hasKernelCallingConv()
                          ? static_cast<Value*>(entry.getInt64(0))
                          : call_hook(entry, "gantry.position", entry.getInt64Ty(), {});
    for (const auto [block, instructions] : zip(order, originals)) count(*block, instructions);
    for (BasicBlock* block : order) sites_[block_sites_[block]].guard = guard_of(*block);
  }

 private:
  /// Each loop counts its iterations on from a multiple of the position around it.
  Value* position_in(const Loop* loop) {
    if (loop == nullptr) return entry_position_;
    if (Value* known = positions_.lookup(loop)) return known;
    Value* outer = position_in(loop->getParentLoop());
    BasicBlock* header = loop->getHeader();
    IRBuilder<> before(dominators_.getNode(header)->getIDom()->getBlock()->getTerminator());
    Value* first = before.CreateMul(outer, before.getInt64(costs::kPositionFactor));
    IRBuilder<> builder(header, header->getFirstNonPHIIt());
    PHINode* position = builder.CreatePHI(builder.getInt64Ty(), 2);
    Value* next = builder.CreateAdd(position, builder.getInt64(1));
    for (BasicBlock* from : predecessors(header))
      position->addIncoming(loop->contains(from) ? next : first, from);
    return positions_[loop] = position;
  }

  /// The nearest branch that can lead past the block, or else the one that ends its loop.
  uint32_t guard_of(BasicBlock& block) const {
    const Loop* loop = loops_.getLoopFor(&block);
    for (auto* above = dominators_.getNode(&block)->getIDom(); above != nullptr;
         above = above->getIDom()) {
      if (loop != nullptr && !loop->contains(above->getBlock())) break;
      if (!post_dominators_.dominates(&block, above->getBlock()))
        return branch_sites_.lookup_or(above->getBlock(), costs::kNoSite);
    }
    if (loop == nullptr) return costs::kNoSite;
    SmallVector<BasicBlock*> exiting;
    loop->getExitingBlocks(exiting);
    return branch_sites_.lookup_or(exiting.empty() ? nullptr : exiting.back(), costs::kNoSite);
  }

  void count(BasicBlock& block, const std::vector<Instruction*>& instructions) {
    Instruction* first = *find_if(instructions, [](const Instruction* instruction) {
      return !isa<PHINode, AllocaInst>(instruction);
    });
    position_ = position_in(loops_.getLoopFor(&block));
    IRBuilder<> builder(first);
    block_sites_[&block] = sites_.size();
    is_kept_ = call_hook(builder, "gantry.count_block", builder.getInt32Ty(),
                         {builder.getInt32(sites_.size()), position_});
    add_step(*first, {.operation = Operation::kBlock}, builder.getInt64(0), builder.getInt64(0));

    std::map<std::tuple<Operation, const DIFile*, unsigned>, size_t> work_sites;
    for (Instruction* instruction : instructions) {
      if (count_steps(*instruction)) continue;
      const auto [operation, amount] = work_of(*instruction);
      if (amount == 0) continue;
      const DILocation* place = related_place(*instruction);
      const auto [entry, is_new] =
          work_sites.try_emplace({operation, place != nullptr ? place->getFile() : nullptr,
                                  place != nullptr ? place->getLine() : 0},
                                 sites_.size());
      if (is_new) sites_.push_back({.operation = operation, .place = place});
      sites_[entry->second].amount += amount;
    }
  }

  /// Returns whether the instruction has got sites of its own.
  bool count_steps(Instruction& instruction) {
    IRBuilder<> builder(&instruction);
    if (Value* condition = condition_of(instruction)) {
      branch_sites_[instruction.getParent()] = sites_.size();
      add_step(instruction, {.operation = Operation::kBranch, .place = related_place(instruction)},
               builder.CreateZExtOrTrunc(condition, builder.getInt64Ty()), builder.getInt64(0));
      return true;
    }
    const auto* call = dyn_cast<CallBase>(&instruction);
    const Function* callee = call != nullptr ? call->getCalledFunction() : nullptr;
    if (call != nullptr && (call->isIndirectCall() || (callee && !callee->isDeclaration()))) {
      Value* scaled = builder.CreateMul(position_, builder.getInt64(costs::kPositionFactor));
      call_hook(builder, "gantry.set_position", builder.getVoidTy(),
                builder.CreateAdd(scaled, builder.getInt64(++calls_ << costs::kIterationBits)));
    }
    const size_t before = sites_.size();
    for (const auto [operation, address, bytes] : accesses_of(instruction)) {
      const Value* object = getUnderlyingObject(address, /*MaxLookup=*/0);
      if (isa<AllocaInst, IntrinsicInst>(object)) continue;
      add_step(instruction,
               {.operation = operation,
                .place = related_place(instruction),
                .variable = dyn_cast<GlobalVariable>(object)},
               builder.CreatePtrToInt(builder.CreateAddrSpaceCast(address, builder.getPtrTy()),
                                      builder.getInt64Ty()),
               builder.CreateZExt(bytes, builder.getInt64Ty()));
    }
    return sites_.size() != before;
  }

  void add_step(Instruction& before, const Site& site, Value* value, Value* bytes) {
    IRBuilder<> builder(&before);
    call_hook(builder, "gantry.count_step", builder.getVoidTy(),
              {is_kept_, builder.getInt32(sites_.size()), position_, value, bytes});
    sites_.push_back(site);
  }

  Function& function_;
  std::vector<Site>& sites_;
  DominatorTree dominators_;
  PostDominatorTree post_dominators_;
  LoopInfo loops_;
  DenseMap<const Loop*, Value*> positions_;
  DenseMap<const BasicBlock*, uint32_t> block_sites_;
  DenseMap<const BasicBlock*, uint32_t> branch_sites_;
  Value* entry_position_ = nullptr;
  Value* position_ = nullptr;
  Value* is_kept_ = nullptr;
  uint64_t calls_ = 0;
};

void define_sites(Module& module, const std::vector<Site>& sites) {
  IRBuilder<> builder(module.getContext());
  StringMap<Constant*> texts;
  const auto text = [&](const std::string& characters) {
    Constant*& constant = texts[characters];
    return constant != nullptr ? constant : constant = define_text(module, characters);
  };
  std::vector<Constant*> rows;
  for (const auto& [operation, place, amount, guard, variable] : sites) {
    const bool is_named = variable != nullptr && !is_runtimes(*variable);
    rows.push_back(ConstantStruct::getAnon(
        {text(place != nullptr ? path_of(*place->getScope()) : ""),
         text(is_named ? source_name(*variable) : ""),
         builder.getInt64(
             is_named ? module.getDataLayout().getTypeAllocSize(variable->getValueType()) : 0),
         builder.getInt32(place != nullptr ? place->getLine() : 0),
         builder.getInt32(static_cast<uint32_t>(operation)), builder.getInt32(amount),
         builder.getInt32(guard)}));
  }
  static_assert(sizeof(costs::Site) == 40 && sizeof(costs::Table) == 16);
  define_table(module, {define_table(module, rows, "gantry.sites"), builder.getInt64(rows.size())},
               costs::kTableSymbol)
      ->setLinkage(GlobalValue::ExternalLinkage);
}

}  // namespace

void add_counted_twins(Module& module) {
  std::vector<Function*> kernels;
  for (Function& function : module) {
    if (function.hasKernelCallingConv() && !function.isDeclaration()) kernels.push_back(&function);
  }
  for (Function* kernel : kernels) {
    ValueToValueMapTy copies;
    Function* twin = CloneFunction(kernel, copies);
    twin->setName(kernel->getName() + costs::kTwinSuffix);
    // Few teams run it, and optimising its many tests would take longer than they do.
    leave_unoptimised(*twin);
  }
}

void add_counters(Module& module) {
  std::vector<Function*> counted;
  for (Function& function : module) {
    const bool is_plain =
        function.hasKernelCallingConv() && !original_name(function).ends_with(costs::kTwinSuffix);
    if (!function.isDeclaration() && !is_plain) counted.push_back(&function);
  }
  std::vector<Site> sites;
  for (Function* function : counted) FunctionCounter(*function, sites).run();
  define_sites(module, sites);
  stripNonLineTableDebugInfo(module);
}

}  // namespace gantry::jit
