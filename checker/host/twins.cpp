#include "checker/host/twins.h"

#include <llvm/Analysis/CaptureTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include "checker/host/library_calls.h"
#include "compiler/passes/calls.h"
#include "compiler/passes/kernels.h"

namespace gantry::check {
namespace {

using namespace llvm;

/// A module's pointer to the hook, which is set before the program's own constructors run.
GlobalVariable& make_hook(Module& module) {
  constexpr int kEarly = 2;
  IRBuilder<> builder(module.getContext());
  auto* hook = new GlobalVariable(module, builder.getPtrTy(), /*isConstant=*/false,
                                  GlobalValue::InternalLinkage,
                                  ConstantPointerNull::get(builder.getPtrTy()), "gantry.hook");
  Function* start = Function::Create(FunctionType::get(builder.getVoidTy(), false),
                                     GlobalValue::InternalLinkage, "gantry.find_hook", module);
  builder.SetInsertPoint(BasicBlock::Create(module.getContext(), "", start));
  builder.CreateStore(passes::call(builder, kHostHookGetter, builder.getPtrTy(), {}), hook);
  builder.CreateRetVoid();
  appendToGlobalCtors(module, start, kEarly);
  return *hook;
}

class Instrumenter {
 public:
  Instrumenter(Function& twin, GlobalVariable& hook)
      : twin_(twin), hook_(hook), builder_(twin.getContext()) {}

  /// Returns whether there was anything to tell.
  bool run() {
    const SmallVector<Instruction*> steps(make_pointer_range(instructions(twin_)));
    for (Instruction* step : steps) {
      if (isa<AllocaInst>(step) && PointerMayBeCaptured(step, /*ReturnCaptures=*/true))
        mappable_.insert(cast<AllocaInst>(step));
    }
    for (Instruction* step : steps) describe(*step);
    for (AllocaInst* variable : mappable_) describe_life(*variable);
    return has_told_;
  }

 private:
  void stand_before(Instruction& step) {
    builder_.SetInsertPoint(&step);
    if (!step.getDebugLoc())
      builder_.SetCurrentDebugLocation(
          DILocation::get(twin_.getContext(), 0, 0, twin_.getSubprogram()));
  }

  bool may_be_mapped(Value* address) const {
    Value* object = getUnderlyingObject(address);
    const auto* global = dyn_cast<GlobalVariable>(object);
    return address->getType()->getPointerAddressSpace() == 0 &&
           (global == nullptr || !global->isConstant()) &&
           (!isa<AllocaInst>(object) || mappable_.contains(cast<AllocaInst>(object)));
  }

  void tell(Value* address, Value* bytes, HostAction action) {
    auto* type = FunctionType::get(
        builder_.getVoidTy(), {builder_.getPtrTy(), builder_.getInt64Ty(), builder_.getInt32Ty()},
        false);
    CallInst* call =
        builder_.CreateCall(type, builder_.CreateLoad(builder_.getPtrTy(), &hook_),
                            {address, builder_.CreateZExt(bytes, builder_.getInt64Ty()),
                             builder_.getInt32(static_cast<uint32_t>(action))});
    call->setDoesNotThrow();
    call->addFnAttr(Attribute::NoMerge);  // Its return address gives the line.
    has_told_ = true;
  }

  void access(Value* address, Type* type, HostAction action) {
    if (may_be_mapped(address) && !type->isScalableTy())
      tell(address, builder_.getInt64(twin_.getDataLayout().getTypeStoreSize(type)), action);
  }

  void describe(Instruction& step) {
    stand_before(step);
    if (auto* load = dyn_cast<LoadInst>(&step))
      access(load->getPointerOperand(), load->getType(), HostAction::kRead);
    if (auto* store = dyn_cast<StoreInst>(&step))
      access(store->getPointerOperand(), store->getValueOperand()->getType(), HostAction::kWrite);
    if (auto* update = dyn_cast<AtomicRMWInst>(&step))
      access(update->getPointerOperand(), update->getType(), HostAction::kWrite);
    if (auto* copy = dyn_cast<MemTransferInst>(&step);
        copy != nullptr && may_be_mapped(copy->getSource()))
      tell(copy->getRawSource(), copy->getLength(), HostAction::kLibraryRead);
    if (auto* bulk = dyn_cast<MemIntrinsic>(&step);
        bulk != nullptr && may_be_mapped(bulk->getDest()))
      tell(bulk->getRawDest(), bulk->getLength(), HostAction::kLibraryWrite);
    if (auto* call = dyn_cast<CallBase>(&step); call != nullptr && is_known_routine(*call))
      describe_call(builder_, *call, [&](Value* address, Value* bytes, HostAction action) {
        tell(address, bytes, action);
      });
  }

  void describe_life(AllocaInst& variable) {
    const auto tell_at = [&](Instruction& place, HostAction action) {
      stand_before(place);
      Value* count = builder_.CreateZExt(variable.getArraySize(), builder_.getInt64Ty());
      tell(&variable,
           builder_.CreateMul(count, builder_.getInt64(twin_.getDataLayout().getTypeAllocSize(
                                         variable.getAllocatedType()))),
           action);
    };
    bool has_markers = false;
    for (User* user : to_vector(variable.users())) {
      auto* marker = dyn_cast<LifetimeIntrinsic>(user);
      has_markers |= marker != nullptr;
      if (marker != nullptr && marker->getIntrinsicID() == Intrinsic::lifetime_start)
        tell_at(*marker->getNextNode(), HostAction::kBeginLife);
      if (marker != nullptr && marker->getIntrinsicID() == Intrinsic::lifetime_end)
        tell_at(*marker, HostAction::kEndLife);
    }
    if (has_markers) return;
    tell_at(*variable.getNextNode(), HostAction::kBeginLife);
    for (BasicBlock& block : twin_) {
      if (variable.getParent()->isEntryBlock() && isa<ReturnInst>(block.getTerminator()) &&
          block.getTerminatingMustTailCall() == nullptr)
        tell_at(*block.getTerminator(), HostAction::kEndLife);
    }
  }

  Function& twin_;
  GlobalVariable& hook_;
  IRBuilder<> builder_;
  SetVector<AllocaInst*> mappable_;
  bool has_told_ = false;
};

void go_to_twin_if_checked(Function& function, Function& twin, GlobalVariable& hook) {
  BasicBlock& entry = function.getEntryBlock();
  for (Instruction& step : make_early_inc_range(entry)) {
    if (isa<AllocaInst>(step) && cast<AllocaInst>(step).isStaticAlloca() && &step != &entry.front())
      step.moveBefore(entry.begin());
  }
  IRBuilder<> builder(&*entry.getFirstNonPHIOrDbgOrAlloca());
  const DebugLoc nowhere = DILocation::get(function.getContext(), 0, 0, function.getSubprogram());
  builder.SetCurrentDebugLocation(nowhere);
  Value* is_checked = builder.CreateIsNotNull(builder.CreateLoad(builder.getPtrTy(), &hook));
  Instruction* end =
      SplitBlockAndInsertIfThen(is_checked, builder.GetInsertPoint(), /*Unreachable=*/true,
                                MDBuilder(function.getContext()).createUnlikelyBranchWeights());
  builder.SetInsertPoint(end);
  builder.SetCurrentDebugLocation(nowhere);
  CallInst* call =
      builder.CreateCall(&twin, SmallVector<Value*>(make_pointer_range(function.args())));
  call->setAttributes(function.getAttributes().removeFnAttributes(function.getContext()));
  call->setCallingConv(function.getCallingConv());
  // So that a checked run needs no more stack.
  if (!function.getAttributes().hasAttrSomewhere(Attribute::ByVal))
    call->setTailCallKind(CallInst::TCK_MustTail);
  builder.CreateRet(call->getType()->isVoidTy() ? nullptr : call);
  end->eraseFromParent();
}

bool can_have_twin(const Function& function) {
  return !function.isDeclarationForLinker() && function.getSubprogram() != nullptr &&
         !function.isVarArg() && !function.hasFnAttribute(Attribute::Naked) &&
         !function.getName().starts_with(passes::kKernelPrefix) &&
         none_of(function, [](const BasicBlock& block) { return block.hasAddressTaken(); });
}

}  // namespace

void add_checked_twins(Module& module) {
  if (module.getModuleFlag("openmp-device") != nullptr || module.getModuleFlag("openmp") == nullptr)
    return;
  if (module.getFunction(kHostHookGetter) != nullptr) return;  // Flang runs its pipeline twice.
  const SmallVector<Function*> functions(
      make_pointer_range(make_filter_range(module, can_have_twin)));
  if (functions.empty()) return;
  GlobalVariable& hook = make_hook(module);
  for (Function* function : functions) {
    ValueToValueMapTy map;
    Function* twin = CloneFunction(function, map);
    if (!Instrumenter(*twin, hook).run()) {
      twin->eraseFromParent();
      continue;
    }
    twin->setName(function->getName() + ".checked");
    twin->setLinkage(GlobalValue::InternalLinkage);
    twin->setComdat(function->getComdat());
    twin->removeFnAttr(Attribute::AlwaysInline);
    twin->addFnAttr(Attribute::NoInline);
    for (Function* one : {function, twin}) one->removeFnAttr(Attribute::Memory);
    go_to_twin_if_checked(*function, *twin, hook);
  }
}

}  // namespace gantry::check
