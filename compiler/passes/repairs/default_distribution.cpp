// Without a dist_schedule clause, Clang asks a GPU for chunks of the team's size, just as the
// clause could. The runtime deals a default loop out otherwise, so that one gets a schedule of its
// own.
#include "abi/loops.h"
#include "compiler/passes/calls.h"
#include "compiler/passes/repairs.h"

namespace gantry::repairs {

using namespace llvm;

void default_distribution(Module& module) {
  constexpr unsigned kSchedule = 2;
  constexpr unsigned kChunk = 8;
  if (!is_for_gpu(module)) return;
  for (const char* type : {"4", "4u", "8", "8u"}) {
    for (CallBase* start :
         passes::calls_of(module, std::string("__kmpc_distribute_static_init_") + type)) {
      const Value* chunk = start->getArgOperand(kChunk);
      if (isa<CastInst>(chunk)) chunk = cast<CastInst>(chunk)->getOperand(0);
      if (passes::callee_name(chunk) != "__kmpc_get_hardware_num_threads_in_block") continue;
      start->setArgOperand(kSchedule,
                           ConstantInt::get(start->getArgOperand(kSchedule)->getType(),
                                            static_cast<int>(abi::Schedule::kDistributeByDefault)));
    }
  }
}

}  // namespace gantry::repairs
