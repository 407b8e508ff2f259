// Flang gives a kernel with serial code no way to call its workers, so either all threads run that
// code, or its parallel regions have one thread. Here such a kernel becomes generic as Clang's are,
// and on the CPU device, which has no workers to call, an ordinary function.
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "abi/device_runtime.h"
#include "abi/loops.h"
#include "compiler/passes/calls.h"
#include "compiler/passes/compilation.h"
#include "compiler/passes/kernels.h"
#include "compiler/passes/region_variables.h"
#include "compiler/passes/repairs.h"

namespace gantry::repairs {

using namespace llvm;

namespace {

using abi::KernelMode;
using passes::Setting;

enum ForkArgument : uint8_t { kBody = 5, kWrapper = 6 };

/// Flang leaves some variables where a construct begins, which makes them look like arrays of
/// run-time length.
void gather_variables(Function& function) {
  for (Instruction& one : make_early_inc_range(instructions(function))) {
    if (isa<AllocaInst>(one) && isa<Constant>(one.getOperand(0)) &&
        !one.getParent()->isEntryBlock())
      one.moveBefore(function.getEntryBlock().begin());
  }
}

/// The bodies of `teams` and `distribute` are functions of their own, for no reason.
void inline_bodies(Module& module) {
  for (Function& body : make_early_inc_range(module)) {
    if (!body.getName().contains("..omp_par") || !body.hasOneUse()) continue;
    InlineFunctionInfo ignored;
    for (CallBase* call : passes::calls_of(&body)) {
      if (InlineFunction(*call, ignored, /*MergeAttributes=*/false, nullptr,
                         /*InsertLifetime=*/false)
              .isSuccess())
        body.eraseFromParent();
    }
  }
}

/// Flang stores a kernel's parameters before it knows which threads run its code.
void start_first(CallBase& start) {
  while (MergeBlockIntoPredecessor(start.getParent())) {
  }
  const BasicBlock::iterator first = passes::code_after(start).getFirstInsertionPt();
  for (Instruction& early :
       make_early_inc_range(make_range(start.getParent()->begin(), start.getIterator()))) {
    if (!isa<AllocaInst, AddrSpaceCastInst>(early)) early.moveBefore(first);
  }
}

void drop_start(CallBase& start) {
  Function& kernel = *start.getFunction();
  start.replaceAllUsesWith(Constant::getAllOnesValue(start.getType()));
  start.eraseFromParent();
  for (Instruction& one : make_early_inc_range(instructions(kernel))) {
    if (passes::callee_name(&one) == "__kmpc_target_deinit") one.eraseFromParent();
  }
}

/// What a worker calls, to run `body` on the region's variables.
Function* wrapper_for(Function& body) {
  IRBuilder<> builder(body.getContext());
  Function* wrapper = Function::Create(
      FunctionType::get(builder.getVoidTy(), {builder.getInt16Ty(), builder.getInt32Ty()}, false),
      GlobalValue::InternalLinkage, body.getName() + "_wrapper", body.getParent());
  for (const char* name : {"target-cpu", "target-features"}) {
    if (body.hasFnAttribute(name)) wrapper->addFnAttr(body.getFnAttribute(name));
  }
  wrapper->setConvergent();
  builder.SetInsertPoint(BasicBlock::Create(body.getContext(), "", wrapper));
  builder.SetInsertPoint(builder.CreateRetVoid());
  Value* thread = passes::make_local(builder, builder.getInt32Ty());
  builder.CreateStore(wrapper->getArg(1), thread);
  Value* place = passes::make_local(builder, builder.getPtrTy());
  passes::call(builder, "__kmpc_get_shared_variables", builder.getVoidTy(), place);
  Value* variables = builder.CreateLoad(builder.getPtrTy(), place);
  SmallVector<Value*> arguments{thread, thread};
  for (unsigned i = 2; i < body.arg_size(); ++i)
    arguments.push_back(builder.CreateLoad(
        builder.getPtrTy(), builder.CreateConstGEP1_64(builder.getPtrTy(), variables, i - 2)));
  builder.CreateCall(&body, arguments);
  body.removeParamAttr(0, Attribute::NoAlias);
  body.removeParamAttr(1, Attribute::NoAlias);
  return wrapper;
}

void settle_mode(CallBase& start) {
  Function& kernel = *start.getFunction();
  GlobalVariable& environment = passes::environment_of(start);
  const auto mode = static_cast<KernelMode>(setting(environment, Setting::kMode));
  if (mode == KernelMode::kBare ||
      ((mode == KernelMode::kSpmd || mode == KernelMode::kSpmdWithoutLoop) &&
       !kernel.hasFnAttribute(passes::kGenericAttribute)))
    return;
  set(environment, Setting::kMode, static_cast<int>(KernelMode::kGeneric));
  set(environment, Setting::kRuntimeServesWorkers, 1);
  if (GlobalVariable* copy =
          kernel.getParent()->getNamedGlobal((kernel.getName() + "_exec_mode").str()))
    copy->setInitializer(
        ConstantInt::get(copy->getValueType(), static_cast<int>(KernelMode::kGeneric)));
}

bool is_for_teams(const Instruction& loop_start) {
  const abi::Schedule schedule =
      abi::decode_schedule(
          static_cast<int32_t>(cast<ConstantInt>(loop_start.getOperand(2))->getSExtValue()))
          .kind;
  return schedule == abi::Schedule::kDistribute || schedule == abi::Schedule::kDistributeChunked;
}

/// Tidies what a kernel does outside its parallel regions.
void suit_runtime(CallBase& start) {
  constexpr unsigned kListBytes = 3;
  GlobalVariable& environment = passes::environment_of(start);
  const auto make_room = [&](int64_t bytes) {
    set(environment, Setting::kReductionBytes,
        std::max(bytes, setting(environment, Setting::kReductionBytes)));
  };
  Module& module = *start.getModule();
  for (Instruction& one : make_early_inc_range(instructions(*start.getFunction()))) {
    const StringRef callee = passes::callee_name(&one);
    // Flang sizes a team's slot only if the region has nothing but its teams.
    if (callee == "__kmpc_nvptx_teams_reduce_nowait_v2")
      make_room(cast<ConstantInt>(one.getOperand(kListBytes))->getSExtValue());
    // A kernel with a slot gets no more teams than run at once.
    if (callee == "__gantry_begin_combining") make_room(1);
    if (callee.starts_with("__kmpc_for_static_init") && is_for_teams(one)) {
      auto& call = cast<CallBase>(one);
      call.setCalledFunction(module.getOrInsertFunction(
          ("__kmpc_distribute_static_init_" + callee.rsplit('_').second).str(),
          call.getFunctionType()));
    }
    if (callee == "__kmpc_barrier") one.eraseFromParent();
  }
}

bool is_in_spmd_kernel(CallBase& fork) {
  CallBase* start = passes::start_of(*fork.getFunction());
  return start != nullptr && setting(passes::environment_of(*start), Setting::kMode) !=
                                 static_cast<int>(KernelMode::kGeneric);
}

}  // namespace

void flang_kernels(Module& module) {
  if (!passes::is_from_flang(module)) return;
  for_each(module, gather_variables);
  inline_bodies(module);
  for (CallBase* start : passes::calls_of(module, "__kmpc_target_init")) {
    if (!is_for_gpu(module)) {
      drop_start(*start);
      continue;
    }
    start_first(*start);
    settle_mode(*start);
    suit_runtime(*start);
  }
  if (!is_for_gpu(module)) return;
  for (CallBase* fork : passes::calls_of(module, "__kmpc_parallel_60")) {
    passes::unpack_variables(*fork);
    if (!is_in_spmd_kernel(*fork))
      fork->setArgOperand(kWrapper, wrapper_for(*cast<Function>(fork->getArgOperand(kBody))));
  }
}

}  // namespace gantry::repairs
