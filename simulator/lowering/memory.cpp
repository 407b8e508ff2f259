// A GPU's address spaces in the host's one. The host's back end ignores their numbers, so pointers
// keep them, which leaves a checking pass the means to tell the kinds of memory apart.
#include <llvm/Analysis/Utils/Local.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/ReplaceConstant.h>

#include <algorithm>

#include "compiler/jit/toolchain.h"
#include "simulator/lowering/passes.h"

namespace gantry::jit {
namespace {

using namespace llvm;

constexpr unsigned kPrivateSpace = 5;
constexpr uint64_t kDynamicAlignment = 16;

/// Where each shared variable lies. All kernels agree on that, so a function needs one version.
class SharedLayout {
 public:
  SharedLayout(Module& module, uint32_t gap) : layout_(module.getDataLayout()), gap_(gap) {
    for (GlobalVariable& variable : module.globals()) {
      if (variable.getAddressSpace() == kSharedSpace) variables_.push_back(&variable);
    }
    // AMD's back end may have placed them. Else the small ones, which most kernels use, come first.
    std::ranges::sort(variables_, {}, [&](const GlobalVariable* variable) {
      return variable->isAbsoluteSymbolRef() ? 0 : 1 + size_of(*variable);
    });
    uint64_t end = 0;
    for (const GlobalVariable* variable : variables_) {
      if (const std::optional<ConstantRange> place = variable->getAbsoluteSymbolRange()) {
        offsets_[variable] = place->getLower().getZExtValue();
      } else if (!variable->isDeclaration()) {
        offsets_[variable] = alignTo(end, alignment_of(*variable));
      }
      end = std::max(end, offsets_.lookup(variable) + size_of(*variable) + gap);
    }
  }

  const std::vector<GlobalVariable*>& variables() const { return variables_; }

  /// Nothing for dynamic shared memory, which follows the running kernel's variables.
  std::optional<uint64_t> offset_of(const GlobalVariable& variable) const {
    const auto found = offsets_.find(&variable);
    return found == offsets_.end() ? std::nullopt : std::optional(found->second);
  }

  void measure(KernelPlan& kernel) const {
    const Globals used = reachable_from(*kernel.function);
    uint64_t bytes = 0;
    uint64_t extent = 0;
    Align dynamic_alignment(kDynamicAlignment);
    for (const GlobalVariable* variable : reverse(variables_)) {
      if (!used.contains(variable)) continue;
      bytes = alignTo(bytes, alignment_of(*variable)) + size_of(*variable);
      extent = std::max(extent, offsets_.lookup(variable) + size_of(*variable) + gap_);
      if (!offset_of(*variable))
        dynamic_alignment = std::max(dynamic_alignment, alignment_of(*variable));
    }
    // AMD's tables make every kernel seem to use all variables, but then it states the size too.
    const StringRef stated = kernel.function->getFnAttribute("amdgpu-lds-size").getValueAsString();
    stated.split(',').first.getAsInteger(10, bytes);
    extent = alignTo(std::max(extent, bytes), dynamic_alignment);
    if (extent > INT32_MAX) refuse("kernel " + kernel.name + " has gigabytes of shared memory");
    kernel.record.shared_bytes = bytes;
    kernel.record.shared_extent = extent;
  }

 private:
  uint64_t size_of(const GlobalVariable& variable) const {
    return variable.isDeclaration()
               ? 0
               : layout_.getTypeAllocSize(variable.getValueType()).getFixedValue();
  }

  Align alignment_of(const GlobalVariable& variable) const {
    return layout_.getValueOrABITypeAlignment(variable.getAlign(), variable.getValueType());
  }

  const DataLayout& layout_;
  uint32_t gap_;
  std::vector<GlobalVariable*> variables_;
  DenseMap<const GlobalVariable*, uint64_t> offsets_;
};

void use_team_memory(Function& function, const SharedLayout& layout) {
  DenseMap<const Value*, Value*> addresses;
  const auto address_of = [&](Value* value) -> Value* {
    const auto* variable = dyn_cast_or_null<GlobalVariable>(value);
    if (variable == nullptr || variable->getAddressSpace() != kSharedSpace) return nullptr;
    Value*& address = addresses[variable];
    if (address != nullptr) return address;
    IRBuilder<> builder(&function.front(), function.front().begin());
    builder.SetCurrentDebugLocation({});
    const std::optional<uint64_t> offset = layout.offset_of(*variable);
    Value* start = call_hook(builder, offset ? "gantry.shared" : "gantry.dynamic_shared",
                             variable->getType(), {});
    return address = builder.CreatePtrAdd(start, builder.getInt32(offset.value_or(0)));
  };
  for (Instruction& instruction : instructions(function)) {
    for (Use& operand : instruction.operands()) {
      if (Value* address = address_of(operand)) operand.set(address);
    }
    for (DbgVariableRecord& record : filterDbgVars(instruction.getDbgRecordRange())) {
      Value* place = record.hasArgList() ? nullptr : record.getVariableLocationOp(0);
      if (!isa_and_nonnull<Constant>(place)) continue;
      if (Value* address = address_of(place->stripPointerCasts()))
        record.replaceVariableLocationOp(place, address);
    }
  }
}

bool is_narrow(const Type* type) {
  return type->isPointerTy() && (type->getPointerAddressSpace() == kSharedSpace ||
                                 type->getPointerAddressSpace() == kPrivateSpace);
}

const char* space_of(const Type* pointer) {
  return pointer->getPointerAddressSpace() == kSharedSpace ? "shared" : "private";
}

Value* narrow(IRBuilder<>& builder, Value* pointer) {
  return call_hook(builder, Twine("gantry.narrow_") + space_of(pointer->getType()),
                   builder.getInt32Ty(), pointer);
}

Value* widen(IRBuilder<>& builder, Value* number, Type* pointer) {
  return call_hook(builder, Twine("gantry.widen_") + space_of(pointer), pointer,
                   builder.CreateZExtOrTrunc(number, builder.getInt32Ty()));
}

/// What takes the place of `instruction` once pointers are wide; null if it can stay.
Value* widen_instruction(Instruction& instruction, const DataLayout& host) {
  IRBuilder<> builder(&instruction);
  Type* type = instruction.getType();
  if (isa<IntToPtrInst>(instruction) && is_narrow(type))
    return widen(builder, instruction.getOperand(0), type);
  if (isa<PtrToIntInst, PtrToAddrInst>(instruction) &&
      is_narrow(instruction.getOperand(0)->getType()))
    return builder.CreateZExtOrTrunc(narrow(builder, instruction.getOperand(0)), type);
  if (auto* load = dyn_cast<LoadInst>(&instruction); load != nullptr && is_narrow(type)) {
    LoadInst* number = builder.CreateAlignedLoad(builder.getInt32Ty(), load->getPointerOperand(),
                                                 load->getAlign(), load->isVolatile());
    number->setAtomic(load->getOrdering(), load->getSyncScopeID());
    return widen(builder, number, type);
  }
  if (isa<StoreInst>(instruction) && is_narrow(instruction.getOperand(0)->getType()))
    instruction.setOperand(0, narrow(builder, instruction.getOperand(0)));

  // A structure that holds such a pointer must keep its layout.
  auto* element = dyn_cast<GetElementPtrInst>(&instruction);
  const DataLayout& gpu = instruction.getDataLayout();
  if (element == nullptr || gpu.getTypeAllocSize(element->getSourceElementType()) ==
                                host.getTypeAllocSize(element->getSourceElementType())) {
    return nullptr;
  }
  return builder.CreatePtrAdd(element->getPointerOperand(), emitGEPOffset(&builder, gpu, element));
}

}  // namespace

void lower_shared_variables(Module& module, std::vector<KernelPlan>& kernels, uint32_t gap) {
  const SharedLayout layout(module, gap);
  for (KernelPlan& kernel : kernels) layout.measure(kernel);
  convertUsersOfConstantsToInstructions(
      SmallVector<Constant*>(layout.variables().begin(), layout.variables().end()));
  for (Function& function : module) use_team_memory(function, layout);

  // What is left are the offsets in AMD's tables and the checker's.
  IRBuilder<> builder(module.getContext());
  for (GlobalVariable* variable : layout.variables()) {
    variable->replaceAllUsesWith(ConstantExpr::getIntToPtr(
        builder.getInt32(layout.offset_of(*variable).value_or(0)), variable->getType()));
    variable->eraseFromParent();
  }
}

void widen_pointers(Module& module, const DataLayout& host) {
  for (Function& function : module) {
    for (Instruction& instruction : make_early_inc_range(instructions(function))) {
      Value* replacement = widen_instruction(instruction, host);
      if (replacement == nullptr) continue;
      instruction.replaceAllUsesWith(replacement);
      instruction.eraseFromParent();
    }
  }
}

}  // namespace gantry::jit
