// The functions that Clang writes to move a reduction's variables between a GPU's threads go wrong
// for structs, arrays and small integers. They claim an alignment of 8, on which NVIDIA's GPUs
// fault; they store 4 bytes where fewer are left; and they take the last bytes of a variable from
// its start. So for a list with such a variable they are written anew, around the device runtime's
// routines.
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "compiler/passes/calls.h"
#include "compiler/passes/repairs.h"

namespace gantry::repairs {
namespace {

using namespace llvm;
using passes::call;

/// The variables of one reduction, and the function that combines two lists of them.
struct List {
  SmallVector<Type*> types;
  Function* combine = nullptr;
};

/// The function that shuffles has its four arguments, the other lane's list, and a copy of each
/// variable on its stack. Flang's has more, for what it reduces by reference.
std::optional<List> read_list(Function& shuffle) {
  List list;
  const ArrayType* addresses = nullptr;
  for (Instruction& instruction : instructions(shuffle)) {
    if (passes::callee_name(&instruction).contains("reduction_func"))
      list.combine = cast<CallBase>(instruction).getCalledFunction();
    const auto* variable = dyn_cast<AllocaInst>(&instruction);
    if (variable == nullptr) continue;
    if (addresses != nullptr)
      list.types.push_back(variable->getAllocatedType());
    else
      addresses = dyn_cast<ArrayType>(variable->getAllocatedType());
  }
  if (list.combine == nullptr || addresses == nullptr ||
      addresses->getNumElements() != list.types.size() ||
      any_of(list.types, [](const Type* type) { return type->isPointerTy(); }))
    return std::nullopt;
  return list;
}

class Writer {
 public:
  /// Empties `function`.
  Writer(Function& function, const List& list) : list_(list), builder_(function.getContext()) {
    function.deleteBody();
    function.setLinkage(GlobalValue::InternalLinkage);
    builder_.SetInsertPoint(BasicBlock::Create(function.getContext(), "", &function));
    builder_.SetInsertPoint(builder_.CreateRetVoid());
  }

  /// For `(list, lane, distance, form)`. The runtime uses only the form in which even lanes
  /// combine.
  void write_shuffle(Function& function) {
    Value* own = function.getArg(0);
    Value* other = make_list();
    for (unsigned i = 0; i < list_.types.size(); ++i) {
      call(builder_, "__gantry_shuffle_variable", builder_.getVoidTy(),
           {variable(other, i), variable(own, i), bytes(i), word_bytes(i), function.getArg(2)})
          ->setConvergent();
    }
    Value* is_even = builder_.CreateIsNull(builder_.CreateAnd(function.getArg(1), 1));
    builder_.SetInsertPoint(SplitBlockAndInsertIfThen(is_even, builder_.GetInsertPoint(), false));
    builder_.CreateCall(list_.combine, {own, other});
  }

  /// For `(list, warps)`.
  void write_gather(Function& function) {
    for (unsigned i = 0; i < list_.types.size(); ++i) {
      call(builder_, "__gantry_gather_variable", builder_.getVoidTy(),
           {variable(function.getArg(0), i), bytes(i), word_bytes(i), function.getArg(1)})
          ->setConvergent();
    }
  }

  /// For `(slots, index, list)`. A slot lacks any alignment that only the source asks for.
  void write_combine_with_slot(Function& function, Function& load_slot) {
    Value* other = make_list();
    builder_.CreateCall(&load_slot, {function.getArg(0), function.getArg(1), other});
    builder_.CreateCall(list_.combine, {function.getArg(2), other});
  }

 private:
  const DataLayout& layout() const { return list_.combine->getDataLayout(); }
  ConstantInt* bytes(unsigned index) {
    return builder_.getInt32(layout().getTypeAllocSize(list_.types[index]));
  }
  Value* word_bytes(unsigned index) {
    return builder_.getInt32(
        std::min<uint64_t>(layout().getABITypeAlign(list_.types[index]).value(), 4));
  }
  Value* place(Value* list, unsigned index) {
    return builder_.CreateConstInBoundsGEP1_32(builder_.getPtrTy(), list, index);
  }
  Value* variable(Value* list, unsigned index) {
    return builder_.CreateLoad(builder_.getPtrTy(), place(list, index));
  }

  Value* make_list() {
    constexpr Align kMostAlignment = Align::Constant<128>();
    Value* list =
        passes::make_local(builder_, ArrayType::get(builder_.getPtrTy(), list_.types.size()));
    for (unsigned i = 0; i < list_.types.size(); ++i) {
      // The source's alignment is not known here, but it divides the size.
      const Align alignment = list_.types[i]->isAggregateType()
                                  ? commonAlignment(kMostAlignment, bytes(i)->getZExtValue())
                                  : Align();
      builder_.CreateStore(passes::make_local(builder_, list_.types[i], alignment), place(list, i));
    }
    return list;
  }

  const List& list_;
  IRBuilder<> builder_;
};

/// In a function that copies between a list and a slot, where one address is a field of the slot.
void claim_true_alignment(Function& function) {
  for (Instruction& instruction : instructions(function)) {
    auto* copy = dyn_cast<MemCpyInst>(&instruction);
    if (copy == nullptr) continue;
    const auto* field = dyn_cast<GetElementPtrInst>(copy->getRawDest());
    if (field == nullptr) field = dyn_cast<GetElementPtrInst>(copy->getRawSource());
    const Align alignment =
        field != nullptr ? function.getDataLayout().getABITypeAlign(field->getResultElementType())
                         : Align();
    copy->setDestAlignment(alignment);
    copy->setSourceAlignment(alignment);
  }
}

/// `first` is the call's argument for the function that shuffles. The others follow it.
void repair(CallBase& reduction, unsigned first) {
  enum Helper : uint8_t {
    kShuffle,
    kGather,
    kStoreSlot,
    kCombineIntoSlot,
    kLoadSlot,
    kCombineWithSlot
  };
  const auto helper = [&](Helper which) -> Function& {
    return *cast<Function>(reduction.getArgOperand(first + which)->stripPointerCasts());
  };
  const std::optional<List> list = read_list(helper(kShuffle));
  const auto is_mishandled = [&](Type* type) {
    return type->isAggregateType() || reduction.getDataLayout().getTypeAllocSize(type) < 4;
  };
  if (!list || none_of(list->types, is_mishandled)) return;
  Writer(helper(kShuffle), *list).write_shuffle(helper(kShuffle));
  Writer(helper(kGather), *list).write_gather(helper(kGather));
  if (reduction.arg_size() <= first + kStoreSlot) return;
  claim_true_alignment(helper(kStoreSlot));
  claim_true_alignment(helper(kLoadSlot));
  Writer(helper(kCombineWithSlot), *list)
      .write_combine_with_slot(helper(kCombineWithSlot), helper(kLoadSlot));
}

}  // namespace

void reduction_helpers(Module& module) {
  for (CallBase* call : passes::calls_of(module, "__kmpc_nvptx_parallel_reduce_nowait_v2"))
    repair(*call, 3);
  for (CallBase* call : passes::calls_of(module, "__kmpc_nvptx_teams_reduce_nowait_v2"))
    repair(*call, 5);
}

}  // namespace gantry::repairs
