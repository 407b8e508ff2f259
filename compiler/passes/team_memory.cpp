#include "compiler/passes/team_memory.h"

#include <llvm/IR/IntrinsicInst.h>

#include <llvm/Analysis/CFG.h>
#include <llvm/IR/InstIterator.h>

#include "compiler/passes/calls.h"
#include "compiler/passes/kernels.h"

namespace gantry::passes {

using namespace llvm;

namespace {

/// A kernel has the runtime only between its start and its end.
Instruction* first_step_of(Function& function) {
  CallBase* start = start_of(function);
  return start != nullptr ? &*code_after(*start).getFirstInsertionPt()
                          : &*function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca();
}

SmallVector<Instruction*> last_steps_of(Function& function) {
  const bool is_kernel = start_of(function) != nullptr;
  SmallVector<Instruction*> ends;
  for (Instruction& one : instructions(function)) {
    if (is_kernel ? callee_name(&one) == "__kmpc_target_deinit" : isa<ReturnInst>(one))
      ends.push_back(&one);
  }
  return ends;
}

void retype_offsets(Value& address) {
  for (User* user : address.users()) {
    if (!isa<GetElementPtrInst>(user) || user->getType() == address.getType()) continue;
    user->mutateType(address.getType());
    retype_offsets(*user);
  }
}

/// `old` may be in the stack's address space.
void redirect(Value& old, Value& address) {
  if (old.getType() == address.getType()) return old.replaceAllUsesWith(&address);
  for (Use& use : make_early_inc_range(old.uses())) use.set(&address);
  retype_offsets(address);
}

}  // namespace

void move_to_heap(AllocaInst& array, When when) {
  Function& function = *array.getFunction();
  BasicBlock* block = array.getParent();
  const auto is_restore = [](const Instruction& one) {
    return callee_name(&one).starts_with("llvm.stackrestore");
  };
  const auto leads_back = [&](BasicBlock* next) { return isPotentiallyReachable(next, block); };
  if (any_of(successors(block), leads_back) && none_of(instructions(function), is_restore)) return;
  const auto is_cast = [](const User* user) { return isa<AddrSpaceCastInst>(user); };
  if (array.getAddressSpace() != 0 && !all_of(array.users(), is_cast)) return;

  IRBuilder<> builder(&function.getEntryBlock(), function.getEntryBlock().begin());
  Value* held = make_local(builder, builder.getPtrTy());
  builder.CreateStore(ConstantPointerNull::get(builder.getPtrTy()), held);
  const auto free_held = [&] {
    call(builder, "__gantry_free_array", builder.getVoidTy(),
         builder.CreateLoad(builder.getPtrTy(), held));
  };
  for (Instruction* end : last_steps_of(function)) {
    builder.SetInsertPoint(end);
    free_held();
  }

  const SmallVector<User*> users(array.users());
  builder.SetInsertPoint(&array);
  free_held();  // What an earlier pass of a loop has left.
  Value* count = array.getArraySize();
  Value* bytes = builder.CreateMul(
      builder.CreateZExtOrTrunc(count, builder.getInt64Ty()),
      builder.getInt64(array.getDataLayout().getTypeAllocSize(array.getAllocatedType())));
  Value* on_heap =
      call(builder, when == When::kAlways ? "__gantry_take_array" : "__gantry_try_array",
           builder.getPtrTy(), {bytes, builder.getInt64(array.getAlign().value())});
  builder.CreateStore(on_heap, held);
  Value* address = on_heap;
  if (when == When::kIfLarge) {
    Value* is_on_stack = builder.CreateIsNull(on_heap);
    array.setOperand(
        0, builder.CreateSelect(is_on_stack, count, Constant::getNullValue(count->getType())));
    builder.SetInsertPoint(array.getNextNode());
    address = builder.CreateSelect(
        is_on_stack, builder.CreateAddrSpaceCast(&array, builder.getPtrTy()), on_heap);
  }
  for (User* user : users) {
    if (array.getAddressSpace() == 0) {
      user->replaceUsesOfWith(&array, address);
    } else {
      user->replaceAllUsesWith(address);
      cast<Instruction>(user)->eraseFromParent();
    }
  }
  if (when == When::kAlways) array.eraseFromParent();
}

void move_to_team_memory(AllocaInst& variable) {
  if (!isa<Constant>(variable.getArraySize())) return move_to_heap(variable, When::kAlways);
  constexpr Align kGivenAlignment = Align::Constant<16>();
  Function& function = *variable.getFunction();
  const uint64_t slack = variable.getAlign() > kGivenAlignment ? variable.getAlign().value() : 0;
  // Blocks form a stack, so this one comes first and goes last.
  IRBuilder<> builder(first_step_of(function));
  if (DISubprogram* source = function.getSubprogram())
    builder.SetCurrentDebugLocation(
        DILocation::get(source->getContext(), source->getLine(), 0, source));
  Value* bytes = builder.getInt64(*variable.getAllocationSize(function.getDataLayout()) + slack);
  CallInst* block = call(builder, "__kmpc_alloc_shared", builder.getPtrTy(), bytes);
  block->addRetAttr(Attribute::getWithAlignment(block->getContext(), kGivenAlignment));
  Value* address = block;
  if (slack != 0) {
    address = builder.CreateIntrinsic(
        Intrinsic::ptrmask, {builder.getPtrTy(), builder.getInt64Ty()},
        {builder.CreatePtrAdd(block, builder.getInt64(slack - 1)), builder.getInt64(-slack)});
  }
  for (Instruction* end : last_steps_of(function)) {
    builder.SetInsertPoint(end);
    call(builder, "__kmpc_free_shared", builder.getVoidTy(), {block, bytes});
  }

  // On AMD the variable is used through casts to the generic address space.
  for (User* user : to_vector(variable.users())) {
    auto* instruction = cast<Instruction>(user);
    if (isa<AddrSpaceCastInst>(instruction)) redirect(*instruction, *address);
    if (isa<AddrSpaceCastInst>(instruction) || instruction->isLifetimeStartOrEnd())
      instruction->eraseFromParent();
  }
  redirect(variable, *address);
  variable.eraseFromParent();
}

}  // namespace gantry::passes
