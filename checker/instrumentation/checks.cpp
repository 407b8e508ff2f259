// Making an image call the checker: see checker/shadow/hooks.h.
#include "checker/instrumentation/checks.h"

#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include <bit>

#include "compiler/jit/toolchain.h"
#include "simulator/lowering/variables.h"

namespace gantry::jit {
namespace {

using namespace llvm;
using check::Site;

constexpr unsigned kConstantSpace = 4;
constexpr StringRef kHeap = "_ZN6gantry6device4heap";
constexpr StringRef kRegionBarrier = "_ZN6gantry6device19barrier_among_first";
constexpr StringRef kUnshare = "__kmpc_free_shared";

/// A GPU's code generator widens accesses as far as their claimed alignment allows, up to this.
constexpr uint32_t kWidestAccess = 16;

/// One address that an instruction reads or writes through.
struct Access {
  Use* address;
  Value* bytes;
  uint32_t flags;  ///< Of Site.
  Align alignment;

  Instruction& instruction() const { return *cast<Instruction>(address->getUser()); }

  Site site() const {
    const auto* known = dyn_cast<ConstantInt>(bytes);
    const uint32_t size = known != nullptr ? known->getLimitedValue(UINT32_MAX) : 0;
    return {.bytes = size,
            .alignment = std::min<uint32_t>(alignment.value(),
                                            std::max(std::bit_floor(size), kWidestAccess)),
            .flags = flags};
  }
};

bool is_scoped_atomic(const Instruction& instruction) {
  return callee_of(&instruction).starts_with("llvm.nvvm.atomic.");
}

/// Math functions that give a second result through a pointer, and arguments that a call copies.
void add_accesses_of_call(CallBase& call, SmallVector<Access, 2>& accesses) {
  const StringRef name = callee_of(&call);
  const bool is_math = (name.starts_with("__nv_") || name.starts_with("__ocml_")) &&
                       !name.contains(".device") && call.arg_size() > 1 &&
                       call.getArgOperand(0)->getType()->isFloatingPointTy();
  IRBuilder<> builder(&call);
  for (Use& argument : call.args()) {
    Type* type = call.getParamByValType(argument.getOperandNo());
    if (is_math && argument->getType()->isPointerTy()) {
      const bool is_real =
          name.contains("sincos") || name.contains("modf") || name.contains("fract");
      type = is_real ? call.getArgOperand(0)->getType() : builder.getInt32Ty();
    }
    if (type == nullptr) continue;
    accesses.push_back({.address = &argument,
                        .bytes = builder.getInt64(call.getDataLayout().getTypeStoreSize(type)),
                        .flags = is_math ? Site::kWrites : Site::kReads});
  }
}

SmallVector<Access, 2> accesses_of(Instruction& instruction) {
  const auto one = [&](unsigned operand, Type* type, uint32_t flags, Align alignment) {
    if (instruction.isAtomic()) flags |= Site::kAtomic;
    if (instruction.isVolatile()) flags |= Site::kVolatile;
    const uint64_t bytes = instruction.getDataLayout().getTypeStoreSize(type);
    return SmallVector<Access, 2>{{.address = &instruction.getOperandUse(operand),
                                   .bytes = IRBuilder<>(&instruction).getInt64(bytes),
                                   .flags = flags,
                                   .alignment = alignment}};
  };
  constexpr uint32_t kUpdates = Site::kReads | Site::kWrites | Site::kComputes | Site::kAtomic;
  if (auto* load = dyn_cast<LoadInst>(&instruction))
    return one(0, load->getType(), Site::kReads, load->getAlign());
  if (auto* store = dyn_cast<StoreInst>(&instruction))
    return one(1, store->getValueOperand()->getType(), Site::kWrites, store->getAlign());
  if (auto* update = dyn_cast<AtomicRMWInst>(&instruction)) {
    const bool overwrites = update->getOperation() == AtomicRMWInst::Xchg;
    return one(0, update->getType(), overwrites ? Site::kWrites : kUpdates, update->getAlign());
  }
  if (auto* swap = dyn_cast<AtomicCmpXchgInst>(&instruction))
    return one(0, swap->getNewValOperand()->getType(), kUpdates, swap->getAlign());
  if (is_scoped_atomic(instruction)) return one(0, instruction.getType(), kUpdates, Align(4));

  SmallVector<Access, 2> accesses;
  if (auto* bulk = dyn_cast<MemIntrinsic>(&instruction)) {
    accesses.push_back({&bulk->getRawDestUse(), bulk->getLength(), Site::kWrites,
                        bulk->getDestAlign().valueOrOne()});
    if (auto* move = dyn_cast<MemTransferInst>(bulk))
      accesses.push_back({&move->getRawSourceUse(), bulk->getLength(), Site::kReads,
                          move->getSourceAlign().valueOrOne()});
  } else if (auto* call = dyn_cast<CallBase>(&instruction)) {
    add_accesses_of_call(*call, accesses);
  }
  return accesses;
}

AtomicOrdering ordering_of(const Instruction& instruction) {
  if (const auto* load = dyn_cast<LoadInst>(&instruction)) return load->getOrdering();
  if (const auto* store = dyn_cast<StoreInst>(&instruction)) return store->getOrdering();
  if (const auto* update = dyn_cast<AtomicRMWInst>(&instruction)) return update->getOrdering();
  const auto* swap = dyn_cast<AtomicCmpXchgInst>(&instruction);
  return swap != nullptr ? swap->getMergedOrdering() : AtomicOrdering::Monotonic;
}

/// The fences around AMD's barriers are part of them.
bool is_fence(const Instruction& instruction) {
  const StringRef callee = callee_of(&instruction);
  if (callee.starts_with("llvm.nvvm.membar.")) return true;
  return isa<FenceInst>(instruction) &&
         !callee_of(instruction.getNextNode()).ends_with(".barrier") &&
         !callee_of(instruction.getPrevNode()).ends_with(".barrier");
}

bool is_team_barrier(StringRef callee) {
  return callee == "llvm.amdgcn.s.barrier" ||
         (callee.starts_with("llvm.nvvm.barrier.cta.sync") && callee.ends_with(".all"));
}

/// A read that followed a store in the source may be gone, and its value used in its place.
bool may_be_forwarded(const StoreInst& store) {
  const DISubprogram* source = store.getFunction()->getSubprogram();
  const Value* value = store.getValueOperand();
  return source != nullptr && source->isOptimized() &&
         !(isa<Instruction>(value) && value->getType()->isFloatingPointTy() && value->hasOneUse());
}

/// Whether an address in a local variable gets to where object_of() cannot see the variable.
bool escapes(const Value& address) {
  return any_of(address.uses(), [](const Use& use) {
    const auto* user = cast<Instruction>(use.getUser());
    if (isa<GetElementPtrInst, AddrSpaceCastInst>(user)) return escapes(*user);
    if (isa<StoreInst>(user)) return use.getOperandNo() != StoreInst::getPointerOperandIndex();
    return !isa<LoadInst, IntrinsicInst, ICmpInst>(user) &&
           callee_of(user) != "gantry.guard_bounds";
  });
}

std::vector<Instruction*> instructions_of(Function& function) {
  const auto all = make_pointer_range(instructions(function));
  return {all.begin(), all.end()};
}

Value* generic(IRBuilder<>& builder, Value* address) {
  return builder.CreateAddrSpaceCast(address, builder.getPtrTy());
}

void tell(IRBuilder<>& builder, const Twine& hook, ArrayRef<Value*> arguments = {}) {
  call_hook(builder, "gantry_check_" + hook, builder.getVoidTy(), arguments);
}

void tell_before_returns(Function& function, function_ref<void(IRBuilder<>&, Value*)> add_call) {
  for (BasicBlock& block : function) {
    if (auto* exit = dyn_cast<ReturnInst>(block.getTerminator())) {
      IRBuilder<> builder(exit);
      add_call(builder, exit->getReturnValue());
    }
  }
}

/// For the functions of the runtime that the checker knows by their effect. Returns whether that is
/// all that it needs to know. The optimiser may have taken a constant argument away.
bool describe_effect(Function& function, bool has_pool) {
  StringRef name = function.getName();
  IRBuilder<> entry(&function.front(), function.front().getFirstNonPHIOrDbgOrAlloca());
  const auto is_pointer = [&](unsigned index) {
    return index < function.arg_size() && function.getArg(index)->getType()->isPointerTy();
  };
  if (name.starts_with(kRegionBarrier) && function.arg_size() == 1) {
    tell(entry, "region_barrier", function.getArg(0));
    return true;
  }
  if (has_pool && name.starts_with(kShare)) {
    Argument* bytes = function.getArg(0);
    Value* padded = entry.CreateAdd(bytes, entry.getInt64(check::kGapBytes));
    bytes->replaceUsesWithIf(padded, [&](const Use& use) { return use.getUser() != padded; });
    bytes->removeAttr(Attribute::Range);
    tell_before_returns(function,
                        [&](IRBuilder<>& at, Value* start) { tell(at, "shared", {start, bytes}); });
  }
  if (name.starts_with(kUnshare) && is_pointer(0)) tell(entry, "unsharing", function.getArg(0));
  if (!name.consume_front(kHeap)) return false;
  if (name.starts_with("12try_allocate") && function.getReturnType()->isPointerTy())
    tell_before_returns(function,
                        [](IRBuilder<>& at, Value* start) { tell(at, "allocated", start); });
  if (name.starts_with("4free") && is_pointer(0)) tell(entry, "freeing", function.getArg(0));
  if (name.starts_with("4move") && is_pointer(0) && is_pointer(1))
    tell(entry, "reallocating", {function.getArg(0), function.getArg(1)});
  return true;
}

/// Whether the size of each variable that the runtime hands out is still an argument.
bool can_follow_pool(const Module& module) {
  return all_of(module, [](const Function& function) {
    return !function.getName().starts_with(kShare) || function.arg_size() == 1;
  });
}

class FunctionChecker {
 public:
  FunctionChecker(Function& function, CheckTables& tables)
      : function_(function), layout_(function.getDataLayout()), tables_(tables) {}

  /// Comes before local variables go into registers, which drops accesses that are out of bounds.
  void guard_locals() {
    for (Instruction* instruction : instructions_of(function_)) {
      const SmallVector<Access, 2> accesses = accesses_of(*instruction);
      if (accesses.size() == 1 && is_local(accesses.front())) guard(accesses.front());
    }
  }

  void check() {
    const std::vector<Instruction*> original = instructions_of(function_);
    std::vector<AllocaInst*> locals;
    DenseMap<const Instruction*, Fate> fates;
    for (Instruction* instruction : original) {
      if (const auto* load = dyn_cast<LoadInst>(instruction)) fates[load] = fate_of(*load);
      auto* local = dyn_cast<AllocaInst>(instruction);
      if (local != nullptr && needs_gaps(*local)) locals.push_back(local);
    }
    for (Instruction* instruction : original) {
      if (auto* bulk = dyn_cast<MemIntrinsic>(instruction)) {
        check_bulk(*bulk);
        continue;
      }
      for (const Access& access : accesses_of(*instruction))
        check_access(access, fates.lookup_or(instruction, Fate::kMerged));
      if (isa<ExtractElementInst, InsertElementInst>(instruction)) check_element(*instruction);
      check_synchronisation(*instruction);
    }
    spread_taints(function_, taints_);
    add_gaps(locals);
  }

 private:
  bool is_local(const Access& access) const {
    const std::optional<KnownObject> object = object_of(*access.address, layout_);
    return object && isa<AllocaInst>(object->start);
  }

  bool is_within(const KnownObject& object, const Access& access) const {
    APInt offset(layout_.getIndexTypeSizeInBits((*access.address)->getType()), 0);
    const Value* start =
        (*access.address)->stripAndAccumulateConstantOffsets(layout_, offset, true);
    const auto* bytes = dyn_cast<ConstantInt>(access.bytes);
    return start == object.start && bytes != nullptr && offset.ule(object.bytes) &&
           bytes->getValue().ule(object.bytes - offset.getZExtValue());
  }

  /// Keeps an access within the object that it is known to be for. Returns whether the checker
  /// needs to see it as well.
  bool guard(const Access& access) {
    Value* address = *access.address;
    if (callee_of(dyn_cast<Instruction>(address->stripPointerCasts())) == "gantry.guard_bounds")
      return false;
    const bool is_constant = address->getType()->getPointerAddressSpace() == kConstantSpace;
    const std::optional<KnownObject> object = object_of(address, layout_);
    if (!object) return !is_constant;
    if (object->is_runtimes) return false;
    const bool is_on_stack = isa<AllocaInst>(object->start);
    // The runtime reads around a variable of unknown size, with volatile loads.
    if (!is_within(*object, access) &&
        !(is_on_stack && access.instruction().isVolatile() &&
          access.bytes == IRBuilder<>(address->getContext()).getInt64(1))) {
      add_bounds_check(access, *object);
    }
    return !is_on_stack && !is_constant;
  }

  void add_bounds_check(const Access& access, const KnownObject& object) {
    IRBuilder<> builder(&access.instruction());
    Value* address = generic(builder, *access.address);
    Value* safe = call_hook(builder, "gantry.guard_bounds", builder.getPtrTy(),
                            {address, builder.CreateZExt(access.bytes, builder.getInt64Ty()),
                             generic(builder, object.start), builder.getInt64(object.bytes),
                             tables_.add_site(access.instruction(), access.site())});
    auto* bulk = dyn_cast<MemIntrinsic>(&access.instruction());
    if (bulk == nullptr) return redirect(builder, access, safe);
    bulk->setLength(builder.CreateSelect(builder.CreateICmpEQ(safe, address), bulk->getLength(),
                                         Constant::getNullValue(bulk->getLength()->getType())));
  }

  static void redirect(IRBuilder<>& builder, const Access& access, Value* address) {
    access.address->set(builder.CreateAddrSpaceCast(address, (*access.address)->getType()));
  }

  void check_access(const Access& access, Fate fate) {
    Instruction& instruction = access.instruction();
    const bool is_atomic = (access.flags & Site::kAtomic) != 0;
    const bool synchronises = is_atomic && !is_local(access);
    if (guard(access)) call_checker(access, fate);
    if (!synchronises) return;
    IRBuilder<> builder(&instruction);
    Value* address = generic(builder, *access.address);
    const AtomicOrdering ordering = ordering_of(instruction);
    if ((access.flags & Site::kWrites) != 0)
      tell(builder, "publish",
           {address, builder.getInt32(isReleaseOrStronger(ordering)),
            tables_.add_site(instruction, access.site())});
    if (isa<StoreInst>(instruction) || (instruction.use_empty() && !isAcquireOrStronger(ordering)))
      return;
    builder.SetInsertPoint(instruction.getNextNode());
    tell(builder, "observe", {address, builder.getInt32(isAcquireOrStronger(ordering))});
  }

  void call_checker(const Access& access, Fate fate) {
    Instruction& instruction = access.instruction();
    auto* store = dyn_cast<StoreInst>(&instruction);
    Site site = access.site();
    if (fate == Fate::kComputed) site.flags |= Site::kComputes;
    if (store != nullptr && may_be_forwarded(*store)) site.flags |= Site::kMayBeForwarded;
    const bool is_usual =
        !site.has(Site::kAtomic) && site.bytes <= 8 && std::has_single_bit(site.bytes);
    const std::string hook =
        !is_usual ? "access"
                  : (site.has(Site::kWrites) ? "write_" : "read_") + std::to_string(site.bytes);
    IRBuilder<> builder(&instruction);
    CallInst* verdict = call_hook(builder, "gantry_check_" + hook,
                                  StructType::get(builder.getPtrTy(), builder.getInt64Ty()),
                                  {generic(builder, *access.address),
                                   tables_.add_site(instruction, site), builder.getInt32(0)});
    redirect(builder, access, builder.CreateExtractValue(verdict, 0));
    if (fate == Fate::kOpen) {
      taints_.of_values[&instruction] =
          builder.CreateTrunc(builder.CreateExtractValue(verdict, 1), builder.getInt32Ty());
    }
    if (store != nullptr) taints_.of_stores[store] = &verdict->getArgOperandUse(2);
    // A misaligned access is reported, and must not then stop the host.
    if (isa<LoadInst, StoreInst>(instruction) && !instruction.isAtomic())
      setLoadStoreAlignment(&instruction, Align(1));
  }

  void check_bulk(MemIntrinsic& bulk) {
    const SmallVector<Access, 2> accesses = accesses_of(bulk);
    if (count_if(accesses, [&](const Access& access) { return guard(access); }) == 0) return;
    IRBuilder<> builder(&bulk);
    Value* to = generic(builder, bulk.getRawDest());
    Value* bytes = builder.CreateZExt(bulk.getLength(), builder.getInt64Ty());
    Value* site = tables_.add_site(bulk, {.alignment = 1, .flags = Site::kWrites});
    if (auto* move = dyn_cast<MemTransferInst>(&bulk)) {
      tables_.add_site(bulk, {.alignment = 1, .flags = Site::kReads});
      tell(builder, "move", {to, generic(builder, move->getRawSource()), bytes, site});
    } else {
      Value* value = builder.CreateZExt(cast<MemSetInst>(bulk).getValue(), builder.getInt32Ty());
      tell(builder, "fill", {to, value, bytes, site});
    }
    bulk.eraseFromParent();
  }

  /// AMD's optimiser turns small arrays into vectors. What it runs ahead of time has no line.
  void check_element(Instruction& instruction) {
    Value* index = instruction.getOperand(instruction.getNumOperands() - 1);
    if (isa<Constant>(index) || users_place(instruction) == nullptr) return;
    const auto* type = cast<FixedVectorType>(instruction.getOperand(0)->getType());
    const uint32_t bytes = layout_.getTypeAllocSize(type->getElementType());
    const Site site{.bytes = bytes,
                    .flags = isa<InsertElementInst>(instruction) ? Site::kWrites : Site::kReads};
    IRBuilder<> builder(&instruction);
    Value* start = Constant::getNullValue(builder.getPtrTy());
    call_hook(builder, "gantry.guard_bounds", builder.getPtrTy(),
              {builder.CreateGEP(type->getElementType(), start, index), builder.getInt64(bytes),
               start, builder.getInt64(uint64_t{bytes} * type->getNumElements()),
               tables_.add_site(instruction, site)});
  }

  void check_synchronisation(Instruction& instruction) {
    IRBuilder<> builder(&instruction);
    if (is_fence(instruction)) return tell(builder, "fence");
    auto* call = dyn_cast<CallInst>(&instruction);
    const Function* callee = call != nullptr ? call->getCalledFunction() : nullptr;
    // A line that is only near would make one barrier look like two.
    const bool has_place = users_place(instruction) != nullptr;
    if (callee == nullptr || (!has_place && is_users(function_) && callee->isDeclaration())) return;
    if (is_team_barrier(callee->getName()))
      return tell(builder, "team_barrier", tables_.add_site(instruction));
    if (callee->isDeclaration() || is_users(*callee) || !(has_place || is_users(function_))) return;
    Value* site = has_place ? tables_.add_site(instruction) : builder.getInt32(0);
    Value* outer = call_hook(builder, "gantry_check_set_caller", builder.getInt32Ty(), site);
    builder.SetInsertPoint(instruction.getNextNode());
    call_hook(builder, "gantry_check_set_caller", builder.getInt32Ty(), outer);
  }

  /// Clang's own lists of addresses are left alone.
  bool needs_gaps(const AllocaInst& local) const {
    const Type* type = local.getAllocatedType();
    const bool is_list = type->isArrayTy() && type->getArrayElementType()->isPointerTy();
    return function_.getSubprogram() != nullptr && local.isStaticAlloca() && !is_list &&
           (type->isAggregateType() || local.isArrayAllocation()) && escapes(local);
  }

  void add_gaps(const std::vector<AllocaInst*>& locals) {
    if (locals.empty()) return;
    for (AllocaInst* local : locals) {
      const uint64_t bytes = *local->getAllocationSize(layout_);
      const uint64_t before = alignTo(check::kGapBytes, local->getAlign());
      IRBuilder<> builder(local);
      AllocaInst* padded = builder.CreateAlloca(
          ArrayType::get(builder.getInt8Ty(), before + bytes + check::kGapBytes),
          local->getAddressSpace());
      padded->setAlignment(local->getAlign());
      for (User* user : make_early_inc_range(local->users())) {
        if (auto* marker = dyn_cast<LifetimeIntrinsic>(user)) marker->eraseFromParent();
      }
      Value* start = builder.CreatePtrAdd(padded, builder.getInt64(before));
      tell(builder, "begin_local", {generic(builder, start), builder.getInt64(bytes)});
      local->replaceAllUsesWith(start);
      local->eraseFromParent();
    }
    tell_before_returns(function_, [&](IRBuilder<>& builder, Value* /*result*/) {
      tell(builder, "end_locals", builder.getInt32(locals.size()));
    });
  }

  Function& function_;
  const DataLayout& layout_;
  CheckTables& tables_;
  Taints taints_;
};

/// Unoptimised code keeps every variable in memory, where a taint would be lost.
void move_locals_to_registers(Module& module) {
  std::vector<Function*> unoptimised;
  for (Function& function : module) {
    if (function.hasOptNone()) unoptimised.push_back(&function);
    function.removeFnAttr(Attribute::OptimizeNone);
  }
  run_passes(module, "function(sroa<preserve-cfg>)");
  for (Function* function : unoptimised) function->addFnAttr(Attribute::OptimizeNone);
}

}  // namespace

void add_checks(Module& module, const std::vector<KernelPlan>& kernels) {
  const bool has_pool = can_follow_pool(module);
  CheckTables tables(module, kernels, has_pool);
  for (Function& function : module) {
    for (const auto& [store, name] : stores_to_unread_copies(function)) {
      IRBuilder<> builder(store);
      tell(builder, "unread_copy", {tables.text(name), tables.add_site(*store)});
    }
  }
  stripNonLineTableDebugInfo(module);
  std::vector<Function*> functions;
  for (Function& function : module) {
    if (!function.isDeclaration() && !describe_effect(function, has_pool))
      functions.push_back(&function);
  }
  for (Function* function : functions) FunctionChecker(*function, tables).guard_locals();
  move_locals_to_registers(module);
  for (Function* function : functions) FunctionChecker(*function, tables).check();
  tables.finish();
}

}  // namespace gantry::jit
