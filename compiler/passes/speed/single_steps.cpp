// On a GPU a loop's threads take chunks of one iteration by default, and unless the loop is
// combined with a `distribute`, Clang writes a loop over chunks around a loop over each chunk. It
// becomes one loop in steps of the team's size.
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/PatternMatch.h>

#include "abi/loops.h"
#include "compiler/passes/calls.h"
#include "compiler/passes/speed/speed.h"

namespace gantry::speed {

using namespace llvm;

namespace {

enum Argument : uint8_t { kSchedule = 2, kLower = 4, kUpper = 5, kStride = 6, kChunk = 8 };

bool has_chunks_of_one(const CallBase& start) {
  const auto* code = dyn_cast<ConstantInt>(start.getArgOperand(kSchedule));
  const auto* chunk = dyn_cast<ConstantInt>(start.getArgOperand(kChunk));
  return code != nullptr && chunk != nullptr && chunk->isOne() &&
         abi::decode_schedule(static_cast<int32_t>(code->getSExtValue())).kind ==
             abi::Schedule::kStaticChunked;
}

/// The sum in `counter = counter + 1` at the end of the loop.
Instruction* step_of(const Loop& loop) {
  using namespace PatternMatch;
  BasicBlock* latch = loop.getLoopLatch();
  auto* store = latch != nullptr
                    ? dyn_cast_or_null<StoreInst>(latch->getTerminator()->getPrevNode())
                    : nullptr;
  const bool is_step =
      store != nullptr && match(store->getValueOperand(),
                                m_Add(m_Load(m_Specific(store->getPointerOperand())), m_One()));
  return is_step ? cast<Instruction>(store->getValueOperand()) : nullptr;
}

void flatten(CallBase& start) {
  const DominatorTree dominators(*start.getFunction());
  const LoopInfo loops(dominators);
  BasicBlock* next = start.getParent()->getSingleSuccessor();
  const Loop* chunks = next != nullptr ? loops.getLoopFor(next) : nullptr;
  if (chunks == nullptr || chunks->getHeader() != next || chunks->getSubLoops().size() != 1) return;
  BasicBlock* latch = chunks->getLoopLatch();
  const auto adds_stride = [&](const Instruction& one) {
    return getLoadStorePointerOperand(&one) == start.getArgOperand(kStride);
  };
  Instruction* step = step_of(*chunks->getSubLoops().front());
  if (latch == nullptr || step == nullptr || none_of(*latch, adds_stride)) return;
  // In a combined construct, the inner loop is the program's own.
  const auto starts_chunk = [&](const User* user) {
    return isa<StoreInst>(user) &&
           getLoadStorePointerOperand(user->getOperand(0)) == start.getArgOperand(kLower);
  };
  if (none_of(getLoadStorePointerOperand(step->getOperand(0))->users(), starts_chunk)) return;
  // The first way out is the test of the bounds. Any other is a cancellation.
  BasicBlock* end = nullptr;
  for (const DomTreeNode* node = dominators[chunks->getSubLoops().front()->getHeader()];
       node->getBlock() != start.getParent(); node = node->getIDom()) {
    for (BasicBlock* successor : successors(node->getBlock()))
      end = chunks->contains(successor) ? end : successor;
  }
  if (end == nullptr || isa<PHINode>(end->front())) return;

  IRBuilder<> builder(&start);
  Value* upper = builder.CreateLoad(step->getType(), start.getArgOperand(kUpper));
  builder.SetInsertPoint(start.getNextNode());
  builder.CreateStore(upper, start.getArgOperand(kUpper));
  step->setOperand(1, builder.CreateLoad(step->getType(), start.getArgOperand(kStride)));
  latch->getTerminator()->setSuccessor(0, end);
}

}  // namespace

void single_steps(Module& module) {
  for (const char* type : {"4", "4u", "8", "8u"}) {
    for (CallBase* start :
         passes::calls_of(module, std::string("__kmpc_for_static_init_") + type)) {
      if (!start->getFunction()->hasOptNone() && has_chunks_of_one(*start)) flatten(*start);
    }
  }
}

}  // namespace gantry::speed
