// In a generic kernel one thread runs the serial code while the others wait to be called. Here all
// threads run it, each on its own copies of the variables that no region writes. Thread 0 alone
// does what has an effect, between barriers, so every thread reads the same values and takes the
// same branches.
#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "compiler/passes/calls.h"
#include "compiler/passes/speed/lean.h"
#include "compiler/passes/speed/speed.h"

namespace gantry::speed {

using namespace llvm;

namespace {

constexpr unsigned kSharedSpace = 3;
constexpr uint64_t kMostSharedBytes = 16384;

/// Whether nothing writes through `pointer` or keeps it. With `own`, that function may write.
bool stays_private(const Value& pointer, const Function* own, SmallPtrSetImpl<const Value*>& seen) {
  if (!seen.insert(&pointer).second) return true;
  return all_of(pointer.uses(), [&](const Use& use) {
    const auto* user = cast<Instruction>(use.getUser());
    const bool may_write = user->getFunction() == own;
    if (isa<LoadInst, ICmpInst>(user) || user->isLifetimeStartOrEnd()) return true;
    if (isa<GetElementPtrInst, AddrSpaceCastInst>(user)) return stays_private(*user, own, seen);
    if (isa<StoreInst>(user))
      return may_write && use.getOperandNo() == StoreInst::getPointerOperandIndex();
    if (isa<MemIntrinsic>(user)) return may_write || use.getOperandNo() != 0;
    const StringRef name = passes::callee_name(user);
    if (name == "__kmpc_free_shared" || only_counts(name)) return may_write;
    const Function* callee =
        isa<CallBase>(user) ? cast<CallBase>(user)->getCalledFunction() : nullptr;
    return callee != nullptr && !callee->isDeclaration() &&
           use.getOperandNo() < callee->arg_size() &&
           stays_private(*callee->getArg(use.getOperandNo()), own, seen);
  });
}

/// For debuggers and the checker.
void name_after(GlobalVariable& shared, Instruction& variable) {
  SmallVector<DbgVariableRecord*> records;
  findDbgUsers(&variable, records);
  if (records.empty()) return;
  const DILocalVariable& local = *records.front()->getVariable();
  LLVMContext& context = shared.getContext();
  auto* global = DIGlobalVariable::getDistinct(context, local.getFile(), local.getName(), "",
                                               local.getFile(), local.getLine(), local.getType(),
                                               /*IsLocalToUnit=*/true, /*IsDefinition=*/true,
                                               nullptr, nullptr, 0, nullptr);
  shared.addDebugInfo(
      DIGlobalVariableExpression::get(context, global, DIExpression::get(context, {})));
}

Constant* make_shared(Module& module, Type* type, Align alignment) {
  auto* variable = new GlobalVariable(
      module, type, /*isConstant=*/false, GlobalValue::InternalLinkage, PoisonValue::get(type),
      "_shared", nullptr, GlobalValue::NotThreadLocal, kSharedSpace);
  variable->setAlignment(alignment);
  return ConstantExpr::getAddrSpaceCast(variable, PointerType::getUnqual(module.getContext()));
}

class Converter {
 public:
  explicit Converter(LeanKernel& kernel) : kernel_(kernel), function_(kernel.function) {}

  std::optional<Obstacle> run() {
    if (std::optional<Obstacle> obstacle = place_variables()) return obstacle;
    const DominatorTree dominators(function_);
    SmallVector<Instruction*> effects;
    for (Instruction& instruction : instructions(function_)) {
      const bool is_region = is_contained(kernel_.regions, &instruction);
      if (!is_region && (&instruction == kernel_.team_reduction || !has_effect(instruction)))
        continue;
      const CallBase* end = kernel_.team_reduction;
      if (end != nullptr && !is_region && dominators.dominates(end, &instruction)) continue;
      if (end != nullptr && isPotentiallyReachable(end, &instruction))
        return Obstacle{&instruction, "goes on after its reduction"};
      if (isa<InvokeInst>(instruction)) return Obstacle{&instruction, "catches exceptions"};
      if (!is_region) effects.push_back(&instruction);
    }
    for (CallBase* region : kernel_.regions) {
      barrier_at(region);
      barrier_at(region->getNextNode());
    }
    for (Instruction* effect : effects) leave_to_first_thread(*effect);
    if (kernel_.team_reduction != nullptr) end_other_threads(*kernel_.team_reduction);
    drop_needless_barriers();
    return std::nullopt;
  }

 private:
  bool is_private(const Value* pointer) const {
    return private_.contains(getUnderlyingObject(pointer, 0));
  }

  bool has_effect(const Instruction& instruction) const {
    if (instruction.isLifetimeStartOrEnd() ||
        passes::callee_name(&instruction).starts_with("llvm.stack") ||
        isa<AssumeInst, NoAliasScopeDeclInst>(instruction) ||
        only_counts(passes::callee_name(&instruction)))
      return false;
    if (isa<StoreInst, MemIntrinsic>(instruction))
      return !is_private(instruction.getOperand(isa<StoreInst>(instruction) ? 1 : 0));
    // Another team may change what an atomic reads, and the threads must agree.
    return instruction.mayHaveSideEffects() || instruction.isAtomic() || instruction.isVolatile();
  }

  /// Each variable is every thread's own if it can be, and else the team's.
  std::optional<Obstacle> place_variables() {
    uint64_t shared_bytes = 0;
    const Value* list = kernel_.team_reduction != nullptr
                            ? getUnderlyingObject(kernel_.team_reduction->getArgOperand(4))
                            : nullptr;
    for (Instruction* variable : to_vector(
             make_filter_range(make_pointer_range(instructions(function_)), [](Instruction* one) {
               return isa<AllocaInst>(one) || passes::callee_name(one) == "__kmpc_alloc_shared";
             }))) {
      auto* local = dyn_cast<AllocaInst>(variable);
      if (!isa<ConstantInt>(variable->getOperand(0)))
        return Obstacle{variable, "has an array of run-time length outside its parallel regions"};
      SmallPtrSet<const Value*, 8> seen;
      const bool is_own = variable == list || stays_private(*variable, &function_, seen);
      if (is_own && local != nullptr) {
        private_.insert(local);
        continue;
      }
      const uint64_t bytes = local != nullptr
                                 ? local->getAllocationSize(local->getDataLayout())->getFixedValue()
                                 : cast<ConstantInt>(variable->getOperand(0))->getZExtValue();
      const Align alignment = variable->getPointerAlignment(function_.getDataLayout());
      IRBuilder<> builder(variable);
      Type* type = ArrayType::get(builder.getInt8Ty(), bytes);
      shared_bytes += is_own ? 0 : bytes;
      if (shared_bytes > kMostSharedBytes)
        return Obstacle{variable, "shares more than 16 KiB of variables in a team"};
      Value* address = is_own ? passes::make_local(builder, type, alignment)
                              : make_shared(*function_.getParent(), type, alignment);
      if (!is_own) name_after(*cast<GlobalVariable>(address->stripPointerCasts()), *variable);
      if (is_own) private_.insert(getUnderlyingObject(address));
      for (User* user : to_vector(variable->users())) {
        auto* instruction = cast<Instruction>(user);
        const bool is_cast = isa<AddrSpaceCastInst>(user) && user->getType() == address->getType();
        if (is_cast) user->replaceAllUsesWith(address);
        if (is_cast || instruction->isLifetimeStartOrEnd() ||
            passes::callee_name(user) == "__kmpc_free_shared")
          instruction->eraseFromParent();
      }
      if (variable->getType() != address->getType() && !variable->use_empty())
        return Obstacle{variable, "shares a variable on its stack"};
      if (!variable->use_empty()) variable->replaceAllUsesWith(address);
      variable->eraseFromParent();
    }
    return std::nullopt;
  }

  static void barrier_at(Instruction* place) {
    IRBuilder<> builder(place);
    passes::call(builder, "__gantry_sync_team", builder.getVoidTy(), {})->setConvergent();
  }

  static Value* is_first_thread(Instruction* place) {
    IRBuilder<> builder(place);
    return builder.CreateIsNull(
        passes::call(builder, "__kmpc_get_hardware_thread_id_in_block", builder.getInt32Ty(), {}));
  }

  void leave_to_first_thread(Instruction& effect) {
    Instruction* next = effect.getNextNode();
    barrier_at(&effect);
    Instruction* end = SplitBlockAndInsertIfThen(is_first_thread(&effect), effect.getIterator(),
                                                 /*Unreachable=*/false);
    effect.moveBefore(end->getIterator());
    barrier_at(next);
    if (effect.use_empty()) return;
    Constant* result = make_shared(*function_.getParent(), effect.getType(),
                                   function_.getDataLayout().getABITypeAlign(effect.getType()));
    effect.replaceAllUsesWith(IRBuilder<>(next).CreateLoad(effect.getType(), result));
    IRBuilder<>(end).CreateStore(&effect, result);
  }

  void end_other_threads(CallBase& reduction) {
    barrier_at(&reduction);
    Value* is_other = IRBuilder<>(&reduction).CreateNot(is_first_thread(&reduction));
    Instruction* end =
        SplitBlockAndInsertIfThen(is_other, reduction.getIterator(), /*Unreachable=*/true);
    IRBuilder<>(end).CreateRetVoid();
    end->eraseFromParent();
  }

  /// One is needless if the team has touched no common memory since the last.
  void drop_needless_barriers() {
    for (BasicBlock& block : function_) {
      bool is_settled = false;
      for (Instruction& instruction : make_early_inc_range(block)) {
        if (passes::callee_name(&instruction) == "__gantry_sync_team") {
          if (std::exchange(is_settled, true)) instruction.eraseFromParent();
        } else if (instruction.mayReadOrWriteMemory() && !instruction.isLifetimeStartOrEnd()) {
          const Value* address = getLoadStorePointerOperand(&instruction);
          is_settled &= address != nullptr && is_private(address);
        }
      }
    }
  }

  LeanKernel& kernel_;
  Function& function_;
  SmallPtrSet<const Value*, 8> private_;
};

}  // namespace

void share_statically(Function& kernel) {
  uint64_t shared_bytes = 0;
  for (CallBase* block : passes::calls_of(*kernel.getParent(), "__kmpc_alloc_shared")) {
    const auto* bytes = dyn_cast<ConstantInt>(block->getArgOperand(0));
    if (block->getFunction() != &kernel || bytes == nullptr) continue;
    shared_bytes += bytes->getZExtValue();
    if (shared_bytes > kMostSharedBytes) continue;
    Constant* address =
        make_shared(*kernel.getParent(),
                    ArrayType::get(Type::getInt8Ty(kernel.getContext()), bytes->getZExtValue()),
                    block->getPointerAlignment(kernel.getDataLayout()));
    name_after(*cast<GlobalVariable>(address->stripPointerCasts()), *block);
    for (User* user : to_vector(block->users())) {
      if (passes::callee_name(user) == "__kmpc_free_shared")
        cast<Instruction>(user)->eraseFromParent();
    }
    block->replaceAllUsesWith(address);
    block->eraseFromParent();
  }
}

std::optional<Obstacle> run_serial_code_on_all(LeanKernel& kernel) {
  return Converter(kernel).run();
}

}  // namespace gantry::speed
