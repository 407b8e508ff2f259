// A mapped object still points to the host's virtual table, whose functions are the host's. Clang
// translates that only if the region itself maps the object. So each slot goes by its function's
// name, which a device has for each virtual function that it defines. See virtual_tables.h.
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/InstIterator.h>

#include "compiler/passes/calls.h"
#include "compiler/passes/compilation.h"
#include "compiler/passes/repairs.h"
#include "compiler/passes/virtual_tables.h"

namespace gantry::repairs {

using namespace llvm;

namespace {

constexpr StringLiteral kPrefix = "__gantry_virtual_";

/// Clang marks only these and the constructors and destructors as having no address that matters.
bool is_virtual(const Function& function) {
  if (!function.hasGlobalUnnamedAddr()) return false;
  ItaniumPartialDemangler name;
  const std::string mangled = function.getName().str();
  return !name.partialDemangle(mangled.c_str()) && !name.isCtorOrDtor();
}

/// The load of a function from the table of one of the call's arguments, or null.
LoadInst* slot_of(CallBase& call) {
  SmallVector<Value*, 2> callees{call.getCalledOperand()};
  // A pointer to a member function holds either a function or the place of a slot.
  if (auto* either = dyn_cast<PHINode>(callees.front()))
    callees.assign(either->op_begin(), either->op_end());
  for (Value* callee : callees) {
    auto* slot = dyn_cast<LoadInst>(callee);
    if (slot != nullptr && is_contained(call.args(), passes::object_of(*slot))) return slot;
  }
  return nullptr;
}

}  // namespace

void virtual_calls(Module& module) {
  if (passes::find_attribute(module, passes::kOffloadsAttribute).isValid()) {
    for (const passes::TableWord& word : passes::words_of_virtual_tables(module)) {
      const auto* function = dyn_cast<Function>(word.value);
      if (function != nullptr && is_virtual(*function))
        passes::list_word(word, kPrefix + function->getName());
    }
  }
  if (!is_for_device(module)) return;
  SetVector<LoadInst*> slots;
  for (Function& function : module) {
    if (!function.isDeclarationForLinker() && is_virtual(function))
      passes::define_word(module, &function, kPrefix + function.getName());
    for (Instruction& instruction : instructions(function)) {
      auto* call = dyn_cast<CallBase>(&instruction);
      if (LoadInst* slot = call != nullptr ? slot_of(*call) : nullptr) slots.insert(slot);
    }
  }
  for (LoadInst* slot : slots) passes::look_up_first(*slot);
}

}  // namespace gantry::repairs
