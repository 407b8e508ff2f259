#include "compiler/passes/virtual_tables.h"

#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/Frontend/Offloading/Utility.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include "compiler/passes/calls.h"

namespace gantry::passes {

using namespace llvm;

SmallVector<TableWord> words_of_virtual_tables(Module& module) {
  SmallVector<TableWord> words;
  const DataLayout& layout = module.getDataLayout();
  for (GlobalVariable& table : module.globals()) {
    const StringRef name = table.getName();
    if (!(name.starts_with("_ZTV") || name.starts_with("_ZTC")) || table.isDeclarationForLinker())
      continue;
    const uint64_t bytes = layout.getTypeAllocSize(table.getValueType());
    for (uint64_t offset = 0; offset < bytes; offset += sizeof(void*)) {
      if (Constant* value = ConstantFoldLoadFromConst(table.getInitializer(),
                                                      PointerType::getUnqual(module.getContext()),
                                                      APInt(64, offset), layout))
        words.push_back({.table = &table, .offset = offset, .value = value});
    }
  }
  return words;
}

void list_word(const TableWord& word, const Twine& name) {
  constexpr int32_t kVirtualTableFlag = 0x20;  // The runtime lets an image lack such a name.
  Module& module = *word.table->getParent();
  IRBuilder<> builder(module.getContext());
  GlobalVariable* entry = offloading::emitOffloadingEntry(
      module, object::OFK_OpenMP,
      cast<Constant>(builder.CreatePtrAdd(word.table, builder.getInt64(word.offset))), name.str(),
      1, kVirtualTableFlag, 0);
  entry->setLinkage(GlobalValue::InternalLinkage);  // Several words may have the name.
  appendToCompilerUsed(module, entry);
}

void define_word(Module& device, Constant* value, const Twine& name) {
  if (device.getNamedGlobal(name.str()) != nullptr) return;
  PointerType* type = PointerType::getUnqual(device.getContext());
  auto* word = new GlobalVariable(device, value->getType(), /*isConstant=*/true,
                                  GlobalValue::PrivateLinkage, value, "virtual_table_word");
  auto* pointer = new GlobalVariable(device, type, /*isConstant=*/true, GlobalValue::WeakODRLinkage,
                                     ConstantExpr::getPointerCast(word, type), name);
  pointer->setVisibility(GlobalValue::ProtectedVisibility);
  appendToUsed(device, pointer);
}

Value* object_of(LoadInst& word) {
  Value* address = word.getPointerOperand();
  if (auto* sum = dyn_cast<GetElementPtrInst>(address)) address = sum->getPointerOperand();
  auto* table = dyn_cast<LoadInst>(address);
  return table != nullptr ? table->getPointerOperand() : nullptr;
}

void look_up_first(LoadInst& word) {
  IRBuilder<> builder(&word);
  Value* address = builder.CreateAddrSpaceCast(word.getPointerOperand(), builder.getPtrTy());
  word.setOperand(0, call(builder, "__llvm_omp_indirect_call_lookup", builder.getPtrTy(), address));
}

}  // namespace gantry::passes
