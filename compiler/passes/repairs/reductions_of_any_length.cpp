// Clang cannot reduce a section of run-time length on a GPU. The front end's plugin makes it reduce
// just one element, and marks the code that does. Here that code is pointed at scraps, and the
// runtime goes through the section with the same helpers.
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/ConstantFold.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>

#include "compiler/passes/calls.h"
#include "compiler/passes/compilation.h"
#include "compiler/passes/kernels.h"
#include "compiler/passes/repairs.h"
#include "compiler/passes/team_memory.h"

namespace gantry::repairs {

using namespace llvm;

namespace {

constexpr StringLiteral kAmongThreads = "__kmpc_nvptx_parallel_reduce_nowait_v2";
constexpr StringLiteral kAmongTeams = "__kmpc_nvptx_teams_reduce_nowait_v2";

/// The call whose result decides whether `marker` runs.
CallBase* reduction_before(CallBase& marker, const DominatorTree& dominators) {
  for (const DomTreeNode* node = dominators[marker.getParent()]; node != nullptr;
       node = node->getIDom()) {
    for (Instruction& instruction : reverse(*node->getBlock())) {
      if (is_contained({kAmongThreads, kAmongTeams}, passes::callee_name(&instruction)))
        return cast<CallBase>(&instruction);
    }
  }
  return nullptr;
}

Function* combiner_in(Function& shuffle) {
  for (Instruction& instruction : instructions(shuffle)) {
    if (passes::callee_name(&instruction).contains("reduction_func"))
      return cast<CallBase>(instruction).getCalledFunction();
  }
  return nullptr;
}

Value* zeroed(IRBuilder<>& builder, uint64_t bytes) {
  constexpr Align kAny = Align::Constant<64>();
  Value* scrap = passes::make_local(builder, ArrayType::get(builder.getInt8Ty(), bytes), kAny);
  builder.CreateMemSet(scrap, builder.getInt8(0), bytes, kAny);
  return scrap;
}

Value* bytes_of(IRBuilder<>& builder, Value* section) {
  auto* array = cast<AllocaInst>(getUnderlyingObject(section));
  return builder.CreateMul(
      builder.CreateZExtOrTrunc(array->getArraySize(), builder.getInt64Ty()),
      builder.getInt64(array->getDataLayout().getTypeAllocSize(array->getAllocatedType())));
}

/// Clang sizes a team's slot by the variables' own types, and takes such a section for empty.
void make_room_in_slot(Function& function, uint64_t bytes) {
  for (CallBase* caller : passes::calls_of(&function))
    make_room_in_slot(*caller->getFunction(), bytes);
  for (Instruction& instruction : instructions(function)) {
    if (passes::callee_name(&instruction) == "__kmpc_target_init")
      set(passes::environment_of(cast<CallBase>(instruction)), passes::Setting::kReductionBytes,
          bytes);
  }
}

void repair(CallBase& marker, CallBase& reduction, const DominatorTree& dominators) {
  const bool is_among_teams = passes::callee_name(&reduction) == kAmongTeams;
  const unsigned first = is_among_teams ? 4 : 2;  // The list, and then the helpers.
  const auto* list = cast<AllocaInst>(getUnderlyingObject(reduction.getArgOperand(first)));
  // The largest variable's size times their number.
  const uint64_t most_bytes = cast<ConstantInt>(reduction.getArgOperand(first - 1))->getZExtValue();
  if (is_among_teams) make_room_in_slot(*reduction.getFunction(), most_bytes);
  Value* original = marker.getArgOperand(0);
  Value* own = marker.getArgOperand(1);

  IRBuilder<> builder(&reduction);
  const auto list_of_scraps = [&] {
    Value* scraps = passes::make_local(builder, list->getAllocatedType());
    Value* scrap = zeroed(builder, most_bytes);
    for (uint64_t i = 0; i < list->getAllocatedType()->getArrayNumElements(); ++i)
      builder.CreateStore(scrap, builder.CreateConstGEP1_64(builder.getPtrTy(), scraps, i));
    return scraps;
  };
  int64_t offset = 0;
  for (Instruction& instruction : *reduction.getParent()) {
    auto* store = dyn_cast<StoreInst>(&instruction);
    if (store == nullptr ||
        store->getValueOperand()->stripPointerCasts() != own->stripPointerCasts() ||
        getUnderlyingObject(store->getPointerOperand()) != list)
      continue;
    GetPointerBaseWithConstantOffset(store->getPointerOperand(), offset, store->getDataLayout());
    IRBuilder<> at_store(store);
    store->setOperand(0, zeroed(at_store, most_bytes));
    break;
  }
  Value* shuffle = reduction.getArgOperand(first + 1);
  passes::call(
      builder, "__gantry_reduce_section", builder.getVoidTy(),
      {original, own, bytes_of(builder, own), marker.getArgOperand(2),
       builder.getInt32(is_among_teams ? 1 : 0), list_of_scraps(), list_of_scraps(),
       builder.getInt32(offset / sizeof(void*)), shuffle, reduction.getArgOperand(first + 2),
       combiner_in(*cast<Function>(shuffle->stripPointerCasts()))})
      ->setConvergent();
  for (Value* address : {original, own})
    address->replaceUsesWithIf(zeroed(builder, most_bytes), [&](Use& use) {
      auto* user = dyn_cast<Instruction>(use.getUser());
      return user != nullptr && user->getFunction() == marker.getFunction() &&
             dominators.dominates(&marker, use);
    });
}

/// Replaces the one element that `annotation` marks by the whole section. Clang has just multiplied
/// the section's length by the size of an element. Returns the section if Clang had put the element
/// where other threads can reach it.
AllocaInst* make_whole(CallBase& annotation) {
  Value* element = annotation.getArgOperand(0)->stripPointerCasts();
  if (isa<AllocaInst>(element)) return nullptr;
  Instruction* bytes = &annotation;
  while (bytes->getOpcode() != Instruction::Mul) bytes = bytes->getPrevNode();
  IRBuilder<> builder(&annotation);
  AllocaInst* whole = builder.CreateAlloca(builder.getInt8Ty(), bytes);
  whole->setAlignment(
      std::max(element->getPointerAlignment(annotation.getDataLayout()), Align(16)));
  element->replaceUsesWithIf(
      builder.CreateAddrSpaceCast(whole, element->getType()),
      [](const Use& use) { return passes::callee_name(use.getUser()) != "__kmpc_free_shared"; });
  return whole;
}

bool calls_workers(Function& function) {
  constexpr unsigned kWrapper = 6;
  return any_of(instructions(function), [](Instruction& one) {
    return passes::callee_name(&one) == "__kmpc_parallel_60" &&
           !isa<ConstantPointerNull>(one.getOperand(kWrapper));
  });
}

}  // namespace

void reductions_of_any_length(Module& module) {
  SmallVector<AllocaInst*> shared;
  for (CallBase* annotation : passes::annotations(module, passes::kSectionAnnotation)) {
    AllocaInst* section = make_whole(*annotation);
    if (section != nullptr && calls_workers(*section->getFunction())) shared.push_back(section);
    annotation->eraseFromParent();
  }
  for (CallBase* marker : passes::calls_of(module, passes::kElementMarker)) {
    const DominatorTree dominators(*marker->getFunction());
    // The one in the function that combines two lists has none.
    if (CallBase* reduction = reduction_before(*marker, dominators))
      repair(*marker, *reduction, dominators);
    marker->eraseFromParent();
  }
  for (AllocaInst* section : shared) passes::move_to_team_memory(*section);
}

}  // namespace gantry::repairs
