// A mapped object still points to the host's virtual table, which a GPU cannot read and whose
// functions are the host's. Clang translates that only if the region itself maps the object. So the
// host lists each slot of its tables under the function's name, a device has a slot of that name
// for each virtual function that it defines, and every virtual call there looks its slot up.
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/Frontend/Offloading/Utility.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include "compiler/passes/calls.h"
#include "compiler/passes/compilation.h"
#include "compiler/passes/repairs.h"

namespace gantry::repairs {

using namespace llvm;

namespace {

std::string name_for(const Function& function) {
  return ("__gantry_virtual_" + function.getName()).str();
}

/// Clang marks only these and the constructors and destructors as having no address that matters.
bool is_virtual(const Function& function) {
  if (!function.hasGlobalUnnamedAddr()) return false;
  ItaniumPartialDemangler name;
  const std::string mangled = function.getName().str();
  return !name.partialDemangle(mangled.c_str()) && !name.isCtorOrDtor();
}

void list_slots(GlobalVariable& table) {
  constexpr int32_t kVirtualTableFlag = 0x20;  // The runtime lets an image lack such a name.
  Module& module = *table.getParent();
  IRBuilder<> builder(module.getContext());
  const uint64_t bytes = module.getDataLayout().getTypeAllocSize(table.getValueType());
  for (uint64_t offset = 0; offset < bytes; offset += sizeof(void*)) {
    const auto* function = dyn_cast_or_null<Function>(ConstantFoldLoadFromConst(
        table.getInitializer(), builder.getPtrTy(), APInt(64, offset), module.getDataLayout()));
    if (function == nullptr || !is_virtual(*function)) continue;
    GlobalVariable* entry = offloading::emitOffloadingEntry(
        module, object::OFK_OpenMP,
        cast<Constant>(builder.CreatePtrAdd(&table, builder.getInt64(offset))), name_for(*function),
        1, kVirtualTableFlag, 0);
    entry->setLinkage(GlobalValue::InternalLinkage);  // Several tables may have the function.
    appendToCompilerUsed(module, entry);
  }
}

void define_name(Function& function) {
  Module& module = *function.getParent();
  auto* slot = new GlobalVariable(module, function.getType(), /*isConstant=*/true,
                                  GlobalValue::PrivateLinkage, &function, "gantry.slot");
  auto* pointer = new GlobalVariable(
      module, function.getType(), /*isConstant=*/true, GlobalValue::WeakODRLinkage,
      ConstantExpr::getPointerCast(slot, function.getType()), name_for(function));
  pointer->setVisibility(GlobalValue::ProtectedVisibility);
  appendToUsed(module, pointer);
}

/// The load of a function from the table of one of the call's arguments, or null.
LoadInst* slot_of(CallBase& call) {
  auto* slot = dyn_cast<LoadInst>(call.getCalledOperand());
  const auto* table =
      slot != nullptr
          ? dyn_cast<LoadInst>(slot->getPointerOperand()->stripInBoundsConstantOffsets())
          : nullptr;
  return table != nullptr && is_contained(call.args(), table->getPointerOperand()) ? slot : nullptr;
}

void look_up_first(LoadInst& slot) {
  IRBuilder<> builder(&slot);
  Value* address = builder.CreateAddrSpaceCast(slot.getPointerOperand(), builder.getPtrTy());
  slot.setOperand(
      0, passes::call(builder, "__llvm_omp_indirect_call_lookup", builder.getPtrTy(), address));
}

}  // namespace

void virtual_calls(Module& module) {
  if (passes::find_attribute(module, passes::kOffloadsAttribute).isValid()) {
    // Listing replaces other globals, so the tables are found first.
    const auto is_table = [](const GlobalVariable* one) {
      return one->getName().starts_with("_ZTV") && !one->isDeclarationForLinker();
    };
    for (GlobalVariable* table : filter_to_vector(make_pointer_range(module.globals()), is_table))
      list_slots(*table);
  }
  if (!is_for_device(module)) return;
  SetVector<LoadInst*> slots;
  for (Function& function : module) {
    if (!function.isDeclarationForLinker() && is_virtual(function)) define_name(function);
    for (Instruction& instruction : instructions(function)) {
      auto* call = dyn_cast<CallBase>(&instruction);
      if (LoadInst* slot = call != nullptr ? slot_of(*call) : nullptr) slots.insert(slot);
    }
  }
  for (LoadInst* slot : slots) look_up_first(*slot);
}

}  // namespace gantry::repairs
