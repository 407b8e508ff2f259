// The host's virtual tables, which a mapped object still points to and a device cannot read. The
// host lists a word of a table under a name, the device has its own word of that name, and device
// code looks a word's address up before it reads it.
#pragma once

#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

namespace gantry::passes {

struct TableWord {
  llvm::GlobalVariable* table;
  uint64_t offset;
  llvm::Constant* value;
};

/// The words of the tables that `module` defines, with those that serve during construction.
llvm::SmallVector<TableWord> words_of_virtual_tables(llvm::Module& module);

/// In the host's module. A device may lack the name.
void list_word(const TableWord& word, const llvm::Twine& name);

/// In a device's.
void define_word(llvm::Module& device, llvm::Constant* value, const llvm::Twine& name);

/// If `word` is read through a pointer that has itself just been read, the object that holds that
/// pointer. Else null.
llvm::Value* object_of(llvm::LoadInst& word);

void look_up_first(llvm::LoadInst& word);

}  // namespace gantry::passes
