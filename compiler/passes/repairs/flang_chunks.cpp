// Flang passes no chunk to the runtime for a loop that the runtime drives. The plugin leaves a
// marker with them just before the loop.
#include <llvm/ADT/DepthFirstIterator.h>

#include "compiler/passes/calls.h"
#include "compiler/passes/compilation.h"
#include "compiler/passes/repairs.h"

namespace gantry::repairs {

using namespace llvm;

namespace {

CallBase* loop_after(CallBase& marker) {
  for (BasicBlock* block : depth_first(marker.getParent())) {
    for (Instruction& one : make_range(
             block == marker.getParent() ? marker.getIterator() : block->begin(), block->end())) {
      const StringRef callee = passes::callee_name(&one);
      if (callee.starts_with("__kmpc_distribute_for_static_loop_")) return cast<CallBase>(&one);
    }
  }
  return nullptr;
}

}  // namespace

void flang_chunks(Module& module) {
  for (CallBase* marker : passes::calls_of(module, passes::kChunksMarker)) {
    if (CallBase* loop = loop_after(*marker)) {
      constexpr unsigned kFirstChunk = 5;
      IRBuilder<> builder(loop);
      for (const Use& chunk : marker->args()) {
        Use& place = loop->getArgOperandUse(kFirstChunk + chunk.getOperandNo());
        place.set(builder.CreateTrunc(chunk, place->getType()));
      }
    }
    marker->eraseFromParent();
  }
}

}  // namespace gantry::repairs
