// Making a GPU's debug information of use to the host's debuggers.
#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>

#include "simulator/lowering/passes.h"

namespace gantry::jit {
namespace {

using namespace llvm;

using Records = std::vector<DbgVariableRecord*>;

bool has_variables(const DICompileUnit* unit) {
  return unit->getEmissionKind() == DICompileUnit::FullDebug;
}

/// Removes "the address is in space N", which the host's debuggers do not understand.
DIExpression* without_address_space(const DIExpression& expression) {
  SmallVector<uint64_t> words;
  for (const DIExpression::ExprOperand& operation : expression.expr_ops()) {
    const size_t size = words.size();
    if (operation.getOp() == dwarf::DW_OP_xderef && size >= 3 &&
        words[size - 3] == dwarf::DW_OP_constu && words[size - 1] == dwarf::DW_OP_swap) {
      words.truncate(size - 3);
    } else {
      operation.appendToVector(words);
    }
  }
  return DIExpression::get(expression.getContext(), words);
}

void translate_global(GlobalVariable& variable) {
  SmallVector<DIGlobalVariableExpression*> places;
  variable.getDebugInfo(places);
  variable.eraseMetadata(LLVMContext::MD_dbg);
  for (const DIGlobalVariableExpression* place : places) {
    variable.addDebugInfo(
        DIGlobalVariableExpression::get(variable.getContext(), place->getVariable(),
                                        without_address_space(*place->getExpression())));
  }
}

/// Clang declares a loop's counter twice, and only the second copy counts.
void drop_repeated_declarations(Records& records) {
  DenseSet<DebugVariable> declared;
  for (DbgVariableRecord*& record : reverse(records)) {
    if (record->isDbgDeclare() && !declared.insert(DebugVariable(record)).second)
      std::exchange(record, nullptr)->eraseFromParent();
  }
  std::erase(records, nullptr);
}

/// A captured pointer passes through nested outlined functions under one name, and the optimiser
/// loses track of it where it changes address space. Unless one of them assigns to it, it is still
/// the outermost's argument.
void recover_captured_pointers(const Records& records) {
  const auto is_captured = [](const DbgVariableRecord* record) {
    const DILocalVariable* variable = record->getVariable();
    return record->isDbgValue() && variable->isParameter() && !record->hasArgList() &&
           variable->getScope()->getSubprogram()->getName().contains("_debug__");
  };
  StringMap<Value*> arguments;  // Null where there is doubt.
  DenseSet<DebugVariable> seen;
  for (const DbgVariableRecord* record : make_filter_range(records, is_captured)) {
    const bool is_first = seen.insert(DebugVariable(record)).second;
    if (is_first && record->isKillLocation()) continue;
    Value* value = record->getValue();
    Value*& known = arguments.try_emplace(record->getVariable()->getName(), value).first->second;
    if (!is_first || known != value || !isa_and_nonnull<Argument>(value) ||
        !value->getType()->isPointerTy() || record->getExpression()->getNumElements() != 0) {
      known = nullptr;
    }
  }
  for (DbgVariableRecord* record : make_filter_range(records, is_captured)) {
    Value* argument = arguments.lookup(record->getVariable()->getName());
    if (argument != nullptr && record->isKillLocation())
      record->replaceVariableLocationOp(0U, argument);
  }
}

/// Copies each variable's values to the stack, where they outlast their registers.
void keep_values(Function& function, const Records& records) {
  DenseMap<std::pair<DebugVariable, Type*>, AllocaInst*> slots;
  SetVector<Instruction*> followers;
  const DominatorTree dominators(function);
  for (DbgVariableRecord* record : records) {
    if (!record->isDbgValue() || record->hasArgList() || record->isKillLocation() ||
        record->getExpression()->isComplex() || record->getVariable()->getName().starts_with(".")) {
      continue;
    }
    Value* value = record->getValue();
    // A record, unlike an instruction, may name a value that does not exist yet.
    if (isa<Constant>(value) || !dominators.dominates(value, record->getMarker()->MarkedInstr))
      continue;
    AllocaInst*& slot = slots[{DebugVariable(record), value->getType()}];
    if (slot == nullptr) slot = new AllocaInst(value->getType(), 0, "", function.front().begin());
    BasicBlock::iterator place = record->getMarker()->MarkedInstr->getIterator();
    place.setHeadBit(true);  // Before the record.
    new StoreInst(value, slot, /*isVolatile=*/true, place);
    followers.insert(&*place);
    record->replaceVariableLocationOp(0U, slot);
    record->setExpression(
        DIExpression::prepend(record->getExpression(), DIExpression::DerefBefore));
  }
  // The code generator reorders within a block, and would start a line before the last is stored.
  // The first block stays whole, since the variables in any other would not be the frame's own.
  for (Instruction* follower : followers) {
    if (!follower->getParent()->isEntryBlock()) follower->getParent()->splitBasicBlock(follower);
  }
}

void prepare_function(Function& function) {
  Records records;
  for (Instruction& instruction : instructions(function)) {
    for (DbgVariableRecord& record : filterDbgVars(instruction.getDbgRecordRange())) {
      record.setExpression(without_address_space(*record.getExpression()));
      records.push_back(&record);
    }
  }
  if (records.empty()) return;
  drop_repeated_declarations(records);
  recover_captured_pointers(records);
  keep_values(function, records);
  // What the GPU's optimiser has left of the source's order is not to be disturbed further.
  leave_unoptimised(function);
}

}  // namespace

void leave_unoptimised(Function& function) {
  for (const Attribute::AttrKind kind : {Attribute::AlwaysInline, Attribute::OptimizeForSize,
                                         Attribute::MinSize, Attribute::OptimizeForDebugging}) {
    function.removeFnAttr(kind);
  }
  function.addFnAttr(Attribute::NoInline);
  function.addFnAttr(Attribute::OptimizeNone);
}

void prepare_for_debuggers(Module& module) {
  if (module.debug_compile_units().empty()) return;
  // Optimised NVIDIA code may have only lines, in a form that makes no DWARF unit.
  if (none_of(module.debug_compile_units(), has_variables)) stripNonLineTableDebugInfo(module);
  module.setModuleFlag(Module::Max, "Dwarf Version", uint32_t{5});
  for (GlobalVariable& variable : module.globals()) translate_global(variable);
  for (Function& function : module) prepare_function(function);
}

}  // namespace gantry::jit
