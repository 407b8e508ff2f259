// The divisions that take a collapsed nest's indices out of its one counter. The optimiser would
// make them look like any others, so they become calls of a function that it cannot see into, until
// a later pass has made use of what is known of them: neither operand is negative, or above the
// count of iterations.
#pragma once

#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

namespace gantry::speed {

/// On IR as the front end wrote it.
void mark_index_divisions(llvm::Module& module);

llvm::SmallVector<llvm::CallBase*> index_divisions_in(llvm::Function& function);

enum class IndexBits : uint8_t { kAny, kAtMost31 };

/// Makes them instructions again.
void unmark_index_divisions(llvm::Function& function, IndexBits bits);

}  // namespace gantry::speed
