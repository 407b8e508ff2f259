// Flang keeps every variable on the stack, which a GPU's other threads cannot reach. In a function
// that starts a region with workers, a variable whose address is stored moves to the team's memory:
// it may lie in the region's list, or behind a descriptor there. So does a variable that is passed
// to a procedure which starts such a region, and if that is in another file, the link finds it.
#include <llvm/IR/InstIterator.h>

#include "compiler/passes/calls.h"
#include "compiler/passes/compilation.h"
#include "compiler/passes/repairs.h"
#include "compiler/passes/team_memory.h"

namespace gantry::repairs {

using namespace llvm;

namespace {

using Functions = SetVector<Function*>;

constexpr unsigned kBody = 5;
constexpr unsigned kWrapper = 6;

/// A reduction's list stays with the thread that made it.
bool is_list_of_a_reduction(const Value* place) {
  const Value* list = getUnderlyingObject(place);
  const auto reduces = [](const User* user) {
    return passes::callee_name(user).contains("_reduce_nowait");
  };
  return any_of(list->users(), [&](const User* user) {
    return reduces(user) || (isa<AddrSpaceCastInst>(user) && any_of(user->users(), reduces));
  });
}

bool may_reach_workers(AllocaInst& variable, const Functions& forking) {
  SetVector<Value*> aliases;
  aliases.insert(&variable);
  for (size_t i = 0; i < aliases.size(); ++i) {
    for (User* user : aliases[i]->users()) {
      if (auto* store = dyn_cast<StoreInst>(user);
          store != nullptr && store->getValueOperand() == aliases[i] &&
          !is_list_of_a_reduction(store->getPointerOperand()))
        return true;
      if (auto* call = dyn_cast<CallBase>(user);
          call != nullptr && forking.contains(call->getCalledFunction()))
        return true;
      if (isa<GetElementPtrInst, CastInst, SelectInst, PHINode, InsertValueInst>(user))
        aliases.insert(user);
    }
  }
  return false;
}

void share(Function& function, const Functions& forking) {
  SmallVector<AllocaInst*> shared;
  for (Instruction& one : instructions(function)) {
    if (isa<AllocaInst>(one) && may_reach_workers(cast<AllocaInst>(one), forking))
      shared.push_back(cast<AllocaInst>(&one));
  }
  // Flang promises that no argument's address is kept, and the optimiser would undo the move.
  for (Argument& argument : function.args()) argument.removeAttr(Attribute::Captures);
  for (AllocaInst* variable : shared) passes::move_to_team_memory(*variable);
}

/// Those that start a region with workers. A region's body is none, since regions in it have one
/// thread.
Functions forking_in(Module& module, Functions& bodies) {
  Functions forking;
  for (CallBase* fork : passes::calls_of(module, "__kmpc_parallel_60")) {
    if (auto* body = dyn_cast<Function>(fork->getArgOperand(kBody))) bodies.insert(body);
    if (!isa<ConstantPointerNull>(fork->getArgOperand(kWrapper)))
      forking.insert(fork->getFunction());
  }
  forking.set_subtract(bodies);
  return forking;
}

/// Adds the callers of `forking`, and theirs. Returns those that Flang has compiled.
Functions add_callers(Functions& forking, const Functions& bodies) {
  Functions callers;
  for (size_t i = 0; i < forking.size(); ++i) {
    for (CallBase* call : passes::calls_of(forking[i])) {
      if (bodies.contains(call->getFunction())) continue;
      forking.insert(call->getFunction());
      if (call->getFunction()->hasFnAttribute(passes::kFlangFlag))
        callers.insert(call->getFunction());
    }
  }
  return callers;
}

}  // namespace

void flang_shared_variables(Module& module) {
  if (!passes::is_from_flang(module) || !is_for_gpu(module)) return;
  for (Function& function : module) {
    if (!function.isDeclaration()) function.addFnAttr(passes::kFlangFlag);
  }
  Functions bodies;
  Functions forking = forking_in(module, bodies);
  add_callers(forking, bodies);
  for (Function* function : forking) share(*function, forking);
}

void flang_shared_arguments(Module& module) {
  Functions bodies;
  Functions forking = forking_in(module, bodies);
  for (Function* caller : add_callers(forking, bodies)) share(*caller, forking);
}

}  // namespace gantry::repairs
