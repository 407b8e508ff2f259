// The way from an object to a virtual base, or back to the whole object, is an offset in its
// virtual table, and a mapped object's table is the host's. So each offset goes by its value, and a
// device has a word for each value in the host's tables of the same file. See virtual_tables.h.
#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>

#include "compiler/passes/compilation.h"
#include "compiler/passes/kernels.h"
#include "compiler/passes/repairs.h"
#include "compiler/passes/virtual_tables.h"

namespace gantry::repairs {

using namespace llvm;

namespace {

void for_each_offset(
    Module& host, function_ref<void(const passes::TableWord&, ConstantInt*, const Twine&)> action) {
  Type* type = Type::getInt64Ty(host.getContext());
  for (const passes::TableWord& word : passes::words_of_virtual_tables(host)) {
    if (auto* offset = dyn_cast_or_null<ConstantInt>(
            ConstantFoldCastOperand(Instruction::PtrToInt, word.value, type, host.getDataLayout())))
      action(word, offset, "__gantry_virtual_offset_" + Twine::utohexstr(offset->getZExtValue()));
  }
}

/// Whether `offset` is added to `object`, alone or with the place of a base within the virtual one.
bool moves(const Value& offset, const Value* object) {
  using namespace PatternMatch;
  return any_of(offset.users(), [&](const User* user) {
    if (match(user, m_Add(m_Value(), m_ConstantInt()))) return moves(*user, object);
    return match(user, m_PtrAdd(m_Specific(object), m_Value()));
  });
}

bool is_offset(LoadInst& load) {
  const Value* object = passes::object_of(load);
  return object != nullptr && load.getType()->isIntegerTy(64) && moves(load, object);
}

}  // namespace

void virtual_bases(Module& module) {
  if (passes::find_attribute(module, passes::kOffloadsAttribute).isValid()) {
    for_each_offset(module, [](const passes::TableWord& word, ConstantInt* /*offset*/,
                               const Twine& name) { passes::list_word(word, name); });
  }
  if (!is_for_device(module)) return;
  if (const std::unique_ptr<Module> host = passes::read_host_module(module)) {
    for_each_offset(*host, [&](const passes::TableWord& /*word*/, ConstantInt* offset,
                               const Twine& name) { passes::define_word(module, offset, name); });
  }
  for (Function& function : module) {
    for (Instruction& instruction : instructions(function)) {
      auto* load = dyn_cast<LoadInst>(&instruction);
      if (load != nullptr && is_offset(*load)) passes::look_up_first(*load);
    }
  }
}

}  // namespace gantry::repairs
