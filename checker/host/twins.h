// Lets the checker see the host's code, at the cost of one branch in each function when it is not
// there.
#pragma once

#include <llvm/IR/Module.h>

namespace gantry::check {

/// Gives each function with debug information a twin that reports its accesses, and which it goes
/// to if the program is being checked. It leaves a device's module alone.
void add_checked_twins(llvm::Module& module);

}  // namespace gantry::check
