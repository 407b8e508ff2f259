// For a mapped member that is a reference, Clang passes the struct's address where the runtime
// expects that of the reference. Only a struct's first member comes out right, so the address is
// put right.
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>

#include "compiler/passes/calls.h"
#include "compiler/passes/compilation.h"
#include "compiler/passes/repairs.h"

namespace gantry::repairs {

using namespace llvm;

namespace {

/// The place of `store` in an array of pointers on the stack.
std::pair<const AllocaInst*, int64_t> place_of(const StoreInst& store) {
  int64_t offset = 0;
  const auto* array = dyn_cast<AllocaInst>(
      GetPointerBaseWithConstantOffset(store.getPointerOperand(), offset, store.getDataLayout()));
  const bool is_list = array != nullptr && array->getAllocatedType()->isArrayTy() &&
                       store.getValueOperand()->getType()->isPointerTy();
  return {is_list ? array : nullptr, offset};
}

/// Clang makes the arrays of bases, of beginnings and of mappers one after another.
bool are_of_one_item(const StoreInst& base, const StoreInst& begin) {
  const auto [bases, base_offset] = place_of(base);
  const auto [begins, begin_offset] = place_of(begin);
  if (bases == nullptr || begins != bases->getNextNode() || base_offset != begin_offset)
    return false;
  const auto* mappers = dyn_cast<AllocaInst>(begins->getNextNode());
  const auto has_null_there = [&](const User* user) {
    return any_of(user->users(), [](const User* one) { return isa<StoreInst>(one); });
  };
  return mappers != nullptr && mappers->getAllocatedType() == bases->getAllocatedType() &&
         any_of(mappers->users(), has_null_there);
}

/// Two loads of one variable count as the same.
bool is_same_address(const Value* one, const Value* other) {
  const auto* first = dyn_cast<LoadInst>(one);
  const auto* second = dyn_cast<LoadInst>(other);
  return one == other || (first != nullptr && second != nullptr &&
                          first->getPointerOperand() == second->getPointerOperand());
}

}  // namespace

void reference_members(Module& module) {
  if (is_for_device(module) ||
      !passes::find_attribute(module, passes::kOffloadsAttribute).isValid())
    return;
  for (Function& function : module) {
    StoreInst* base = nullptr;
    for (Instruction& instruction : instructions(function)) {
      auto* begin = dyn_cast<StoreInst>(&instruction);
      if (begin == nullptr) continue;
      StoreInst* previous = std::exchange(base, begin);
      if (previous == nullptr || !are_of_one_item(*previous, *begin)) continue;
      auto* reference = dyn_cast<LoadInst>(getUnderlyingObject(begin->getValueOperand()));
      if (reference == nullptr || !reference->hasMetadata(LLVMContext::MD_nonnull)) continue;
      auto* member = dyn_cast<GetElementPtrInst>(reference->getPointerOperand());
      if (member != nullptr &&
          is_same_address(member->stripInBoundsConstantOffsets(), previous->getValueOperand()))
        previous->setOperand(0, member);
    }
  }
}

}  // namespace gantry::repairs
