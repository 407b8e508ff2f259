// Counting the stack that a thread would use on a real GPU, whose frames are not the host's.
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include <algorithm>

#include "compiler/passes/stack_needs.h"
#include "simulator/lowering/passes.h"

namespace gantry::jit {
namespace {

using namespace llvm;

/// Carries a function's frame on the GPU from measure_stacks() to count_stack_use().
constexpr const char* kFrameAttribute = "gantry-frame-bytes";

/// Of a dynamic alloca, on the host as on a GPU.
constexpr uint64_t kStackAlignment = 16;

void tell(IRBuilder<>& builder, const char* hook, Value* bytes) {
  call_hook(builder, hook, builder.getVoidTy(), bytes);
}

Value* bytes_of(IRBuilder<>& builder, AllocaInst& variable) {
  const uint64_t each = variable.getDataLayout().getTypeAllocSize(variable.getAllocatedType());
  Value* count = builder.CreateZExtOrTrunc(variable.getArraySize(), builder.getInt64Ty());
  Value* bytes = builder.CreateMul(count, builder.getInt64(each));
  return builder.CreateAnd(builder.CreateAdd(bytes, builder.getInt64(kStackAlignment - 1)),
                           -kStackAlignment);
}

void count_in(Function& function, uint64_t frame_bytes) {
  IRBuilder<> entry(&function.front(), function.front().getFirstNonPHIOrDbgOrAlloca());
  entry.SetCurrentDebugLocation({});
  if (DISubprogram* source = function.getSubprogram())
    entry.SetCurrentDebugLocation(
        DILocation::get(function.getContext(), source->getLine(), 0, source));
  Value* callers = call_hook(entry, "gantry.stack_used", entry.getInt64Ty(), {});
  Instruction* growth =
      call_hook(entry, "gantry.grow_stack", entry.getVoidTy(), entry.getInt64(frame_bytes));

  Value* frame_end = nullptr;
  for (Instruction& instruction : instructions(function)) {
    IRBuilder<> builder(&instruction);
    auto* variable = dyn_cast<AllocaInst>(&instruction);
    if (variable != nullptr && !variable->isStaticAlloca())
      tell(builder, "gantry.grow_stack", bytes_of(builder, *variable));
    if (isa<ReturnInst>(instruction)) tell(builder, "gantry.set_stack_used", callers);

    const auto* call = dyn_cast<IntrinsicInst>(&instruction);
    if (call == nullptr || call->getIntrinsicID() != Intrinsic::stackrestore) continue;
    if (frame_end == nullptr) frame_end = IRBuilder<>(growth).CreateStackSave();
    Value* kept = builder.CreateSub(convert(builder, frame_end, builder.getInt64Ty()),
                                    convert(builder, call->getArgOperand(0), builder.getInt64Ty()));
    tell(builder, "gantry.set_stack_used",
         builder.CreateAdd(builder.CreateAdd(callers, builder.getInt64(frame_bytes)), kept));
  }
}

}  // namespace

void measure_stacks(Module& module, ImagePlan& plan) {
  const auto needs = passes::stack_needs(module);
  Globals counted;
  for (KernelPlan& kernel : plan.kernels) {
    const passes::StackNeed need = needs.lookup(kernel.function);
    kernel.record.stack_bytes = std::min<uint64_t>(need.bytes, UINT32_MAX);
    // A driver gives any other kernel all that it needs.
    if (need.is_dynamic || need.bytes > sim::limits_of(plan.vendor).stack_bytes)
      counted.insert(kernel.function);
  }
  add_all_reachable(counted);
  for (Function& function : module) {
    if (function.isDeclaration() || !counted.contains(&function)) continue;
    function.addFnAttr(kFrameAttribute, std::to_string(passes::frame_bytes(function)));
  }
}

void count_stack_use(Module& module) {
  for (Function& function : module) {
    if (function.hasFnAttribute(kFrameAttribute))
      count_in(function, function.getFnAttributeAsParsedInteger(kFrameAttribute));
  }
}

}  // namespace gantry::jit
