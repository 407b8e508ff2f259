// What debug information tells of the variables that a target region has captured.
#include <llvm/ADT/SetVector.h>
#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include "checker/instrumentation/checks.h"

namespace gantry::jit {
namespace {

using namespace llvm;

/// Whether all that is read from `variable` goes nowhere but into local variables of the same kind.
bool is_unread(const AllocaInst& variable) {
  SetVector<const Value*> reached;
  reached.insert(&variable);
  for (size_t i = 0; i < reached.size(); ++i) {
    const Value* value = reached[i];
    for (const User* each : value->users()) {
      const auto* user = cast<Instruction>(each);
      const auto* store = dyn_cast<StoreInst>(user);
      const StringRef callee = callee_of(user);
      const bool is_math = (callee.starts_with("__nv_") || callee.starts_with("__ocml_")) &&
                           user->getType()->isFloatingPointTy();
      if (isa<AllocaInst>(value->stripPointerCasts())) {
        if (isa<LifetimeIntrinsic>(user) || (store && store->getValueOperand() != value)) continue;
        if (!isa<LoadInst, AddrSpaceCastInst>(user)) return false;
      } else if (store != nullptr) {
        user = dyn_cast<AllocaInst>(store->getPointerOperand()->stripPointerCasts());
        if (user == nullptr) return false;
      } else if (!is_math && (user->isTerminator() || user->mayReadOrWriteMemory())) {
        return false;
      }
      reached.insert(user);
    }
  }
  return true;
}

}  // namespace

std::map<StringRef, uint64_t> captured_arrays(const Function& kernel) {
  std::map<StringRef, uint64_t> arrays;
  for (const Instruction& instruction : instructions(kernel)) {
    for (const DbgVariableRecord& record : filterDbgVars(instruction.getDbgRecordRange())) {
      const DILocalVariable& variable = *record.getVariable();
      // Clang passes such a bound beside an array of variable length, whose type is then a row's.
      if (variable.isArtificial() && variable.getName() == "vla") return {};
      const auto* reference = dyn_cast_or_null<DIDerivedType>(variable.getType());
      if (variable.getScope() != kernel.getSubprogram() || reference == nullptr ||
          reference->getTag() != dwarf::DW_TAG_reference_type) {
        continue;
      }
      const DIType* type = reference->getBaseType();
      if (type != nullptr && type->getTag() == dwarf::DW_TAG_array_type &&
          type->getSizeInBits() > 0)
        arrays[variable.getName()] = type->getSizeInBits() / 8;
    }
  }
  return arrays;
}

std::vector<std::pair<StoreInst*, StringRef>> stores_to_unread_copies(Function& function) {
  std::vector<std::pair<StoreInst*, StringRef>> stores;
  if (!function.getName().starts_with("__omp_offloading_")) return stores;
  for (Instruction& instruction : instructions(function)) {
    auto* store = dyn_cast<StoreInst>(&instruction);
    // The store of the first value has no line.
    if (store == nullptr || users_place(*store) == nullptr) continue;
    auto* copy = dyn_cast<AllocaInst>(store->getPointerOperand()->stripPointerCasts());
    if (copy == nullptr) continue;
    for (const DbgVariableRecord* record : findDVRDeclares(copy)) {
      const DILocalVariable& variable = *record->getVariable();
      if (variable.isParameter() && variable.getScope() == function.getSubprogram() &&
          is_unread(*copy)) {
        stores.emplace_back(store, variable.getName());
      }
    }
  }
  return stores;
}

}  // namespace gantry::jit
