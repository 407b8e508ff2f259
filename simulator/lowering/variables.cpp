#include "simulator/lowering/variables.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Operator.h>

#include "abi/fortran_name.h"

namespace gantry::jit {
namespace {

using namespace llvm;

/// Only an address that is spelt as a field says for sure which variable was meant.
std::optional<KnownObject> gathered_object_of(Value* address, GlobalVariable& gathered) {
  const DataLayout& layout = gathered.getDataLayout();
  StructType* type = gathered_type(gathered);
  uint64_t index = 0;
  int64_t offset = 0;
  for (Value* at = address->stripPointerCasts(); at != &gathered;) {
    auto* step = dyn_cast<GEPOperator>(at);
    if (step == nullptr) return std::nullopt;
    at = step->getPointerOperand()->stripPointerCasts();
    if (step->getSourceElementType() == type && step->getNumIndices() >= 2) {
      index = cast<ConstantInt>(step->getOperand(2))->getZExtValue();
      continue;
    }
    APInt constant(layout.getIndexTypeSizeInBits(step->getType()), 0);
    if (step->accumulateConstantOffset(layout, constant)) offset += constant.getSExtValue();
  }
  const uint64_t bytes = layout.getTypeAllocSize(type->getElementType(index));
  if (index == 0 && offset >= static_cast<int64_t>(bytes)) return std::nullopt;
  if (is_pool(type->getElementType(index))) return std::nullopt;
  return KnownObject{.start = field_of(gathered, index),
                     .bytes = bytes,
                     .is_runtimes = may_be_runtimes(type->getElementType(index))};
}

}  // namespace

StringRef original_name(const GlobalValue& value) {
  return value.getName().rsplit(".device").first;
}

std::string source_name(const GlobalVariable& variable) {
  SmallVector<DIGlobalVariableExpression*> places;
  variable.getDebugInfo(places);
  if (!places.empty()) return places.front()->getVariable()->getName().str();
  // The optimiser names what it moves to shared memory after a value that has no name.
  const StringRef name = original_name(variable);
  return name.starts_with("_shared") ? "" : abi::fortran_name(demangle(name));
}

bool is_runtimes(const GlobalVariable& variable) {
  const StringRef name = variable.getName();
  return name.contains("6gantry6device") || name.starts_with("__gantry") ||
         name.starts_with("__omp_") || name.starts_with("gantry.");
}

StructType* gathered_type(const GlobalVariable& variable) {
  return variable.getAddressSpace() == kSharedSpace && variable.getName().contains("llvm.amdgcn.")
             ? dyn_cast<StructType>(variable.getValueType())
             : nullptr;
}

Constant* field_of(GlobalVariable& gathered, uint64_t index) {
  IRBuilder<> builder(gathered.getContext());
  return cast<Constant>(builder.CreateStructGEP(gathered.getValueType(), &gathered, index));
}

bool is_pool(Type* type) {
  const auto* cell =
      type->isArrayTy() ? dyn_cast<StructType>(type->getArrayElementType()) : nullptr;
  return cell != nullptr && cell->hasName() && cell->getName().contains("device::globalised");
}

bool may_be_runtimes(Type* type) {
  if (const auto* record = dyn_cast<StructType>(type))
    return record->hasName() && record->getName().contains("gantry::device");
  if (!type->isArrayTy() || is_pool(type)) return true;
  const Type* element = type->getArrayElementType();
  return (element->isIntegerTy(32) && type->getArrayNumElements() == 1024) ||
         (element->isPointerTy() && type->getArrayNumElements() == 32);
}

std::optional<KnownObject> object_of(Value* address, const DataLayout& layout) {
  Value* start = getUnderlyingObject(address, /*MaxLookup=*/0);
  if (const auto* local = dyn_cast<AllocaInst>(start)) {
    const std::optional<TypeSize> bytes = local->getAllocationSize(layout);
    if (!bytes) return std::nullopt;
    return KnownObject{
        .start = start, .bytes = *bytes, .is_runtimes = !local->getFunction()->getSubprogram()};
  }
  auto* variable = dyn_cast<GlobalVariable>(start);
  if (variable == nullptr || variable->isDeclaration()) return std::nullopt;
  if (gathered_type(*variable) != nullptr) return gathered_object_of(address, *variable);
  if (is_pool(variable->getValueType())) return std::nullopt;
  return KnownObject{.start = start,
                     .bytes = layout.getTypeAllocSize(variable->getValueType()),
                     .is_runtimes = is_runtimes(*variable)};
}

}  // namespace gantry::jit
