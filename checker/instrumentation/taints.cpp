// Telling a use of unwritten memory from a mere copy of it, or from a load that the optimiser has
// made ahead of the test that guards it. Taints stay within a function.
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include "checker/instrumentation/checks.h"

namespace gantry::jit {
namespace {

using namespace llvm;

/// Whether `instruction` only rearranges or picks bits, as when a structure is passed in registers.
bool only_moves(const Instruction& instruction) {
  if (instruction.isShift()) return isa<Constant>(instruction.getOperand(1));
  return isa<BitCastInst, AddrSpaceCastInst, IntToPtrInst, PtrToIntInst, TruncInst, ZExtInst,
             ExtractValueInst, ExtractElementInst>(instruction);
}

/// Whether a sound operand may make the others irrelevant, or be the only part that is wanted.
bool joins(const Instruction& instruction) {
  return isa<InsertValueInst, InsertElementInst, ShuffleVectorInst>(instruction) ||
         instruction.getOpcode() == Instruction::Or ||
         (instruction.getOpcode() == Instruction::And && instruction.getType()->isIntegerTy(1));
}

/// The optimiser freezes a value in order to branch on it before the program would.
bool passes_taint_on(const Instruction& instruction) {
  if (const auto* call = dyn_cast<CallBase>(&instruction))
    return isa<IntrinsicInst>(call) && call->doesNotAccessMemory() && !call->getType()->isVoidTy();
  return !instruction.isTerminator() && !instruction.mayReadOrWriteMemory() &&
         !isa<FreezeInst, AllocaInst>(instruction);
}

/// Whether even an unchanged copy of unwritten memory is an error as this operand.
bool needs_sound_value(const Use& operand) {
  const User* user = operand.getUser();
  if (operand->getType()->isAggregateType()) return false;
  if (const auto* call = dyn_cast<CallBase>(user)) {
    return !call->isArgOperand(&operand) ||
           call->paramHasAttr(call->getArgOperandNo(&operand), Attribute::NoUndef);
  }
  if (const auto* exit = dyn_cast<ReturnInst>(user)) {
    return exit->getFunction()->hasRetAttribute(Attribute::NoUndef) ||
           operand->getType()->isFloatingPointTy();
  }
  return !isa<StoreInst>(user) || operand.getOperandNo() == StoreInst::getPointerOperandIndex();
}

class Spreader {
 public:
  explicit Spreader(Taints& taints) : taints_(taints) {}

  void spread(Function& function) {
    find_users();
    std::vector<Instruction*> order;
    for (BasicBlock* block : ReversePostOrderTraversal(&function)) {
      for (Instruction& instruction : *block) {
        if (users_.contains(&instruction)) order.push_back(&instruction);
      }
    }
    for (Instruction* user : order) {
      if (!passes_taint_on(*user)) {
        check_operands(*user);
        continue;
      }
      Value* taint = derive(*user);
      taints_.of_values[user] = taint;
    }
    for (auto* phi : order) {
      if (isa<PHINode>(phi)) complete(cast<PHINode>(*phi));
    }
  }

 private:
  void find_users() {
    std::vector<Value*> tainted;
    for (const auto& [load, taint] : taints_.of_values) tainted.push_back(load);
    while (!tainted.empty()) {
      Value* value = tainted.back();
      tainted.pop_back();
      for (User* user : value->users()) {
        auto* instruction = cast<Instruction>(user);
        if (users_.insert(instruction).second && passes_taint_on(*instruction))
          tainted.push_back(instruction);
      }
    }
  }

  Value* taint_of(Value* value) const {
    Value* taint = taints_.of_values.lookup(value);
    return taint != nullptr ? taint : ConstantInt::get(Type::getInt32Ty(value->getContext()), 0);
  }

  static Value* computed(IRBuilder<>& builder, Value* taint) {
    return builder.CreateOr(taint,
                            builder.CreateZExt(builder.CreateIsNotNull(taint), taint->getType()));
  }

  Value* derive(Instruction& instruction) const {
    IRBuilder<> builder(&instruction);
    if (isa<PHINode>(instruction)) return builder.CreatePHI(builder.getInt32Ty(), 2);
    if (only_moves(instruction)) return taint_of(instruction.getOperand(0));
    auto* choice = dyn_cast<SelectInst>(&instruction);
    if (choice != nullptr && !choice->getCondition()->getType()->isVectorTy()) {
      Value* chosen = builder.CreateSelect(choice->getCondition(), taint_of(choice->getTrueValue()),
                                           taint_of(choice->getFalseValue()));
      return builder.CreateBinaryIntrinsic(Intrinsic::umax, chosen,
                                           computed(builder, taint_of(choice->getCondition())));
    }
    const Intrinsic::ID combine = joins(instruction) ? Intrinsic::umin : Intrinsic::umax;
    Value* taint = taint_of(instruction.getOperand(0));
    for (Value* operand : drop_begin(instruction.operand_values()))
      taint = builder.CreateBinaryIntrinsic(combine, taint, taint_of(operand));
    return joins(instruction) ? taint : computed(builder, taint);
  }

  void complete(PHINode& phi) const {
    auto* taint = cast<PHINode>(taint_of(&phi));
    for (auto [value, block] : zip(phi.incoming_values(), phi.blocks()))
      taint->addIncoming(taint_of(value), block);
  }

  void check_operands(Instruction& user) const {
    if (isa<FreezeInst>(user)) return;
    IRBuilder<> builder(&user);
    for (const Use& operand : user.operands()) {
      Value* taint = taints_.of_values.lookup(operand);
      if (taint == nullptr) continue;
      if (Use* stored = taints_.of_stores.lookup(&user); stored && operand.getOperandNo() == 0) {
        stored->set(taint);
        continue;
      }
      call_hook(builder, needs_sound_value(operand) ? "gantry.guard_use" : "gantry.guard_computed",
                builder.getVoidTy(), taint);
    }
  }

  Taints& taints_;
  DenseSet<Instruction*> users_;
};

bool is_stored_back(const LoadInst& load) {
  return any_of(*load.getParent(), [&](const Instruction& instruction) {
    const auto* store = dyn_cast<StoreInst>(&instruction);
    return store != nullptr && store->getPointerOperand() == load.getPointerOperand();
  });
}

}  // namespace

Fate fate_of(const LoadInst& load) {
  // The optimiser takes the line off an instruction that it runs ahead of time.
  const auto is_in_place = [](const Instruction& instruction) {
    return instruction.getDebugLoc() && instruction.getDebugLoc().getLine() != 0;
  };
  for (const User* each : load.users()) {
    const auto& user = *cast<Instruction>(each);
    if (user.isBitwiseLogicOp()) {
      const bool masks = user.getOpcode() != Instruction::Xor && isa<Constant>(user.getOperand(1));
      if (masks && is_stored_back(load)) return Fate::kMerged;
    } else if (passes_taint_on(user) && !only_moves(user) && !joins(user) &&
               !isa<PHINode, SelectInst>(user) && user.getParent() == load.getParent() &&
               is_in_place(load) && is_in_place(user)) {
      return Fate::kComputed;
    }
  }
  return Fate::kOpen;
}

void spread_taints(Function& function, Taints& taints) { Spreader(taints).spread(function); }

}  // namespace gantry::jit
