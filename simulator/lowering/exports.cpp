// What the host sees of an image: its kernels and variables.
#include <llvm/ADT/StringExtras.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include <algorithm>
#include <cstddef>
#include <map>

#include "simulator/engine/hooks.h"
#include "simulator/lowering/passes.h"

namespace gantry::jit {
namespace {

using namespace llvm;

constexpr const char* kVariableTable = "gantry.variables";
constexpr const char* kKernelList = "gantry.kernels";

// NVIDIA's back end makes variables with such names of the lists' entries.
struct ListNames {
  const char* list;
  const char* entry_prefix;
  const char* nvidia_kernel;
  const char* amd_kernel;
  bool runs_backwards;
};
constexpr ListNames kConstructors{"llvm.global_ctors", "__init_array_object_", "nvptx$device$init",
                                  "amdgcn.device.init", false};
constexpr ListNames kDestructors{"llvm.global_dtors", "__fini_array_object_", "nvptx$device$fini",
                                 "amdgcn.device.fini", true};

/// Takes the list out of the module, and returns its functions in the order of their calls.
std::vector<Value*> take_list(Module& module, const ListNames& names) {
  std::multimap<uint64_t, Value*> by_priority;
  if (GlobalVariable* list = module.getNamedGlobal(names.list)) {
    for (const Use& operand : list->getInitializer()->operands()) {
      const auto* entry = cast<Constant>(operand);
      by_priority.emplace(cast<ConstantInt>(entry->getAggregateElement(0U))->getZExtValue(),
                          entry->getAggregateElement(1));
    }
    list->eraseFromParent();
  } else {
    for (GlobalVariable& entry : module.globals()) {
      uint64_t priority = 0;
      if (entry.getName().starts_with(names.entry_prefix) && entry.hasInitializer() &&
          !entry.getName().rsplit('_').second.getAsInteger(10, priority)) {
        by_priority.emplace(priority, entry.getInitializer());
      }
    }
  }
  std::vector<Value*> functions(by_priority.size());
  llvm::copy(make_second_range(by_priority), functions.begin());
  if (names.runs_backwards) std::ranges::reverse(functions);
  return functions;
}

/// The product of an attribute's numbers, or its last one.
uint32_t thread_bound(const Function& kernel) {
  uint64_t bound = sim::limits_of(sim::Vendor::kNvidia).threads;
  for (const char* name : {"nvvm.maxntid", "nvvm.reqntid", "amdgpu-flat-work-group-size"}) {
    if (!kernel.hasFnAttribute(name)) continue;
    uint64_t threads = 1;
    for (const StringRef part : split(kernel.getFnAttribute(name).getValueAsString(), ',')) {
      uint32_t number = 1;
      part.trim().getAsInteger(10, number);
      threads = StringRef(name).starts_with("nvvm") ? threads * number : number;
    }
    bound = std::min(bound, threads);
  }
  return bound;
}

KernelPlan plan_kernel(Function& kernel) {
  KernelPlan plan{.name = kernel.getName().str(),
                  .function = &kernel,
                  .record = {.max_threads = thread_bound(kernel)}};
  if (const MDNode* id = kernel.getMetadata("llvm.amdgcn.lds.kernel.id"))
    plan.record.lds_id = mdconst::extract<ConstantInt>(id->getOperand(0))->getZExtValue();
  const DataLayout& layout = kernel.getDataLayout();
  for (const Argument& argument : kernel.args()) {
    Type* in_memory = argument.getPointeeInMemoryValueType();
    Type* type = in_memory != nullptr ? in_memory : argument.getType();
    const MaybeAlign stated = in_memory != nullptr ? argument.getParamAlign() : MaybeAlign();
    const uint32_t offset =
        alignTo(plan.record.argument_bytes, stated.value_or(layout.getABITypeAlign(type)));
    const uint32_t bytes = layout.getTypeAllocSize(type);
    plan.parameters.push_back({.offset = offset, .bytes = bytes});
    plan.record.argument_bytes = offset + bytes;
  }
  plan.record.parameter_count = plan.parameters.size();
  return plan;
}

GlobalVariable* define(Module& module, Constant* value, const Twine& name) {
  return new GlobalVariable(module, value->getType(), true, GlobalValue::PrivateLinkage, value,
                            name, nullptr, GlobalValue::NotThreadLocal, 0);
}

Value* load_argument(IRBuilder<>& builder, const Argument& argument, Value* place) {
  if (argument.hasByRefAttr()) return convert(builder, place, argument.getType());
  return builder.CreateAlignedLoad(argument.getType(), place, Align(1));
}

/// Moves the kernel's body into a function that takes its arguments from memory. That function's
/// first block runs once, and leads to the rest, which is one thread's work.
Function* make_entry(const KernelPlan& plan) {
  Function& kernel = *plan.function;
  IRBuilder<> builder(kernel.getContext());
  Function* entry =
      Function::Create(FunctionType::get(builder.getVoidTy(), {builder.getPtrTy()}, false),
                       GlobalValue::InternalLinkage, "", kernel.getParent());
  entry->takeName(&kernel);
  entry->addFnAttrs(AttrBuilder(kernel.getContext(), kernel.getAttributes().getFnAttrs()));
  entry->setSubprogram(kernel.getSubprogram());
  kernel.setSubprogram(nullptr);
  entry->splice(entry->end(), &kernel);

  BasicBlock* body = &entry->front();
  std::vector<AllocaInst*> variables;
  for (Instruction& instruction : *body) {
    auto* variable = dyn_cast<AllocaInst>(&instruction);
    if (variable != nullptr && variable->isStaticAlloca()) variables.push_back(variable);
  }
  BasicBlock* once = BasicBlock::Create(kernel.getContext(), "once", entry, body);
  for (AllocaInst* variable : variables) variable->moveBefore(*once, once->end());
  builder.SetInsertPoint(once);
  for (auto [argument, parameter] : zip(kernel.args(), plan.parameters)) {
    Value* place = builder.CreatePtrAdd(entry->getArg(0), builder.getInt64(parameter.offset));
    if (!argument.hasByValAttr()) {
      argument.replaceAllUsesWith(load_argument(builder, argument, place));
      continue;
    }
    AllocaInst* copy = builder.CreateAlloca(argument.getParamByValType());
    copy->setAlignment(std::max(copy->getAlign(), argument.getParamAlign().valueOrOne()));
    argument.replaceAllUsesWith(convert(builder, copy, argument.getType()));
    IRBuilder<>(body, body->begin()).CreateMemCpy(copy, {}, place, {}, parameter.bytes);
  }
  builder.CreateBr(body);
  kernel.replaceAllUsesWith(entry);
  kernel.eraseFromParent();
  return entry;
}

Value* register_at(IRBuilder<>& builder, const char* registers, size_t offset) {
  GlobalVariable* variable = builder.GetInsertBlock()->getModule()->getNamedGlobal(registers);
  return builder.CreateInBoundsPtrAdd(builder.CreateThreadLocalAddress(variable),
                                      builder.getInt64(offset));
}

/// Makes `entry` run its body for each thread along x.
void loop_over_threads(Function& entry) {
  BasicBlock* once = &entry.front();
  BasicBlock* body = once->getSingleSuccessor();
  BasicBlock* head = BasicBlock::Create(entry.getContext(), "thread", &entry, body);
  BasicBlock* next = BasicBlock::Create(entry.getContext(), "next", &entry);
  for (BasicBlock& block : entry) {
    if (auto* exit = dyn_cast_or_null<ReturnInst>(block.getTerminator())) {
      IRBuilder<>(exit).CreateBr(next);
      exit->eraseFromParent();
    }
  }
  BasicBlock* done = BasicBlock::Create(entry.getContext(), "done", &entry);

  once->getTerminator()->setSuccessor(0, head);
  IRBuilder<> builder(once->getTerminator());
  Value* id = register_at(builder, "gantry_sim_thread", offsetof(sim::ThreadRegisters, thread));
  Value* count = builder.CreateLoad(
      builder.getInt32Ty(),
      register_at(builder, "gantry_sim_team", offsetof(sim::TeamRegisters, block)));

  builder.SetInsertPoint(head);
  PHINode* x = builder.CreatePHI(builder.getInt32Ty(), 2);
  // The volatile store stays in the loop, for reports. The plain one is what reads of the id see.
  builder.CreateStore(x, id, /*isVolatile=*/true);
  builder.CreateStore(x, id);
  Value* stack = builder.CreateStackSave();
  builder.CreateBr(body);

  builder.SetInsertPoint(next);
  builder.CreateStackRestore(stack);
  Value* following = builder.CreateNUWAdd(x, builder.getInt32(1));
  builder.CreateCondBr(builder.CreateICmpULT(following, count), head, done);
  x->addIncoming(builder.getInt32(0), once);
  x->addIncoming(following, next);
  IRBuilder<>(done).CreateRetVoid();
}

Constant* linkers_symbol(Module& module, const char* name) {
  GlobalVariable* symbol = module.getOrInsertGlobal(name, Type::getInt8Ty(module.getContext()));
  symbol->setVisibility(GlobalValue::HiddenVisibility);
  return symbol;
}

Constant* describe_kernel(Module& module, KernelPlan& plan) {
  sim::Kernel& record = plan.record;
  record.may_wait = may_wait(*plan.function) ? 1 : 0;
  plan.function = make_entry(plan);
  if (record.may_wait == 0) loop_over_threads(*plan.function);

  IRBuilder<> builder(module.getContext());
  SmallVector<Constant*> parameters;
  for (const auto [offset, bytes] : plan.parameters)
    parameters.push_back(
        ConstantStruct::getAnon({builder.getInt32(offset), builder.getInt32(bytes)}));
  std::vector<Constant*> fields{define_text(module, plan.name), plan.function,
                                define_table(module, parameters, "gantry.parameters")};
  for (const uint32_t number :
       {record.parameter_count, record.argument_bytes, record.max_threads, record.shared_bytes,
        record.shared_extent, record.may_wait, record.lds_id, record.stack_bytes}) {
    fields.push_back(builder.getInt32(number));
  }
  static_assert(sizeof(sim::Kernel) == 56 && offsetof(sim::Kernel, stack_bytes) == 52);
  return ConstantStruct::getAnon(fields);
}

}  // namespace

Constant* define_text(Module& module, StringRef text) {
  return define(module, ConstantDataArray::getString(module.getContext(), text), "gantry.name");
}

GlobalVariable* define_table(Module& module, ArrayRef<Constant*> rows, const Twine& name) {
  return define(module, ConstantStruct::getAnon(module.getContext(), rows), name);
}

void add_constructor_kernels(Module& module, sim::Vendor vendor) {
  FunctionType* type = FunctionType::get(Type::getVoidTy(module.getContext()), false);
  const bool is_amd = vendor == sim::Vendor::kAmd;
  for (const ListNames& names : {kConstructors, kDestructors}) {
    const std::vector<Value*> functions = take_list(module, names);
    if (functions.empty()) continue;
    const char* name = is_amd ? names.amd_kernel : names.nvidia_kernel;
    auto* kernel = cast<Function>(module.getOrInsertFunction(name, type).getCallee());
    kernel->deleteBody();
    kernel->setCallingConv(is_amd ? CallingConv::AMDGPU_KERNEL : CallingConv::PTX_Kernel);
    IRBuilder<> builder(BasicBlock::Create(module.getContext(), "", kernel));
    for (Value* function : functions) builder.CreateCall(type, function);
    builder.CreateRetVoid();
  }
}

std::vector<KernelPlan> gather_exports(Module& module) {
  removeFromUsedLists(module, [](Constant* /*value*/) { return true; });
  std::vector<GlobalValue*> defined;
  for (GlobalValue& value : module.global_values()) {
    if (!value.isDeclaration()) defined.push_back(&value);
  }

  IRBuilder<> builder(module.getContext());
  std::vector<KernelPlan> kernels;
  std::vector<Constant*> entries;
  std::vector<Constant*> variables;
  for (GlobalValue* value : defined) {
    auto* function = dyn_cast<Function>(value);
    if (function != nullptr && function->hasKernelCallingConv()) {
      kernels.push_back(plan_kernel(*function));
      entries.push_back(function);
    } else if (!value->getValueType()->isFunctionTy() && !value->hasLocalLinkage() &&
               value->getAddressSpace() != kSharedSpace) {
      variables.push_back(ConstantStruct::getAnon(
          {define_text(module, value->getName()), value,
           builder.getInt64(module.getDataLayout().getTypeAllocSize(value->getValueType()))}));
      // The host may write to a GPU's constants, so they must not be in read-only memory.
      if (auto* variable = dyn_cast<GlobalVariable>(value)) variable->setConstant(false);
    }
    if (auto* object = dyn_cast<GlobalObject>(value)) {
      object->setComdat(nullptr);
      object->setSection("");
    }
    if (!value->hasPrivateLinkage()) value->setLinkage(GlobalValue::InternalLinkage);
    if (value->getName().starts_with("llvm.")) value->setName("gantry." + value->getName().str());
    if (value->hasName()) value->setName(value->getName().str() + ".device");
  }
  // Until export_image, these two keep the optimiser from dropping or changing what they list.
  define_table(module, variables, kVariableTable)->setLinkage(GlobalValue::ExternalLinkage);
  define_table(module, entries, kKernelList)->setLinkage(GlobalValue::ExternalLinkage);
  return kernels;
}

void export_image(Module& module, ImagePlan& plan) {
  module.getNamedGlobal(kKernelList)->eraseFromParent();
  SmallVector<Constant*> kernels;
  for (KernelPlan& kernel : plan.kernels) kernels.push_back(describe_kernel(module, kernel));
  GlobalVariable* variables = module.getNamedGlobal(kVariableTable);
  variables->setLinkage(GlobalValue::PrivateLinkage);

  IRBuilder<> builder(module.getContext());
  static_assert(sizeof(sim::Image) == 48 && sizeof(sim::Variable) == 24);
  Constant* image = ConstantStruct::getAnon(
      {define_table(module, kernels, kKernelList), variables,
       linkers_symbol(module, "__ehdr_start"), linkers_symbol(module, "_end"),
       builder.getInt32(kernels.size()),
       builder.getInt32(variables->getValueType()->getStructNumElements()),
       builder.getInt32(static_cast<uint32_t>(plan.vendor)), builder.getInt32(plan.warp_size)});
  define(module, image, sim::kImageSymbol)->setLinkage(GlobalValue::ExternalLinkage);
}

}  // namespace gantry::jit
