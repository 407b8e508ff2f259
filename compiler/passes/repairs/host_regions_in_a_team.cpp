// Where a target region runs on the host, Clang and Flang just call it, so inside a parallel region
// its loops are shared with the caller's team. The runtime now makes the call, and starts a team
// for it.
#include "compiler/passes/calls.h"
#include "compiler/passes/kernels.h"
#include "compiler/passes/repairs.h"

namespace gantry::repairs {

using namespace llvm;

namespace {

/// Takes a struct with the region's arguments, and calls it.
Function* make_thunk(Function& region, StructType* arguments) {
  LLVMContext& context = region.getContext();
  Function* thunk = Function::createWithDefaultAttr(
      FunctionType::get(Type::getVoidTy(context), PointerType::getUnqual(context), false),
      GlobalValue::InternalLinkage, 0, "gantry.on_host", region.getParent());
  // A tool takes the return address of the region's calls for a place in the program.
  thunk->addFnAttr("disable-tail-calls", "true");
  IRBuilder<> builder(BasicBlock::Create(context, "", thunk));
  SmallVector<Value*> values;
  for (auto [index, type] : enumerate(arguments->elements()))
    values.push_back(
        builder.CreateLoad(type, builder.CreateStructGEP(arguments, thunk->getArg(0), index)));
  builder.CreateCall(&region, values);
  builder.CreateRetVoid();
  return thunk;
}

}  // namespace

void host_regions_in_a_team(Module& module) {
  if (is_for_device(module)) return;
  SmallVector<CallInst*> fallbacks;
  for (Function& region : module) {
    if (!region.getName().starts_with(passes::kKernelPrefix) ||
        region.getName().contains("omp_outlined") || region.getName().contains("_debug__"))
      continue;
    for (CallBase* one : passes::calls_of(&region)) {
      if (isa<CallInst>(one) && one->getType()->isVoidTy())
        fallbacks.push_back(cast<CallInst>(one));
    }
  }
  for (CallInst* fallback : fallbacks) {
    IRBuilder<> builder(fallback);
    StructType* type = StructType::get(module.getContext(), fallback->getFunctionType()->params());
    Value* arguments = passes::make_local(builder, type);
    for (auto [index, value] : enumerate(fallback->args()))
      builder.CreateStore(value, builder.CreateStructGEP(type, arguments, index));
    passes::call(builder, "__gantry_run_on_host", builder.getVoidTy(),
                 {make_thunk(*fallback->getCalledFunction(), type), arguments});
    fallback->eraseFromParent();
  }
}

}  // namespace gantry::repairs
