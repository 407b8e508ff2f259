// Clang tells the vectoriser that no iteration depends on another in a loop with a dynamic or
// guided schedule, though one thread's iterations may well meet in that thread's own memory. Both
// compilers say the same of a `simd` loop, whose lanes then share one copy of each private or
// reduced array. The vectoriser now has to find out for itself in the first case, and wherever a
// local is written.
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Instructions.h>

#include "compiler/passes/repairs.h"

namespace gantry::repairs {

using namespace llvm;

namespace {

/// A private copy may be in a task's record or on the heap, or own something there.
bool may_be_private(const Value* address) {
  SmallVector<const Value*> objects;
  getUnderlyingObjects(address, objects, nullptr, /*MaxLookup=*/0);
  return any_of(objects, [](const Value* object) {
    if (const auto* record = dyn_cast<Argument>(object))
      return record->getParent()->getName().starts_with(".omp_task_entry.");
    if (const auto* pointer = dyn_cast<LoadInst>(object))
      object = getUnderlyingObject(pointer->getPointerOperand(), /*MaxLookup=*/0);
    return isa<AllocaInst, CallBase>(object);
  });
}

bool writes_local(const Instruction& instruction) {
  return isa<StoreInst>(instruction) && may_be_private(getLoadStorePointerOperand(&instruction));
}

bool may_be_believed(const Loop& loop) {
  return getBooleanLoopAttribute(&loop, "llvm.loop.vectorize.enable") &&
         none_of(loop.blocks(),
                 [](const BasicBlock* block) { return any_of(*block, writes_local); });
}

}  // namespace

void dependent_iterations(Function& function) {
  constexpr const char* kClaim = "llvm.loop.parallel_accesses";
  const DominatorTree dominators(function);
  const LoopInfo loops(dominators);
  for (Loop* loop : loops.getLoopsInPreorder()) {
    if (findOptionMDForLoop(loop, kClaim) != nullptr && !may_be_believed(*loop))
      loop->setLoopID(
          makePostTransformationMetadata(function.getContext(), loop->getLoopID(), {kClaim}, {}));
  }
}

}  // namespace gantry::repairs
