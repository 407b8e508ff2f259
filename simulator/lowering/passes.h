// The steps that turn a GPU's IR into the host's, in the order in which lower.cpp takes them.
#pragma once

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

#include <cstdint>
#include <string>
#include <vector>

#include "compiler/jit/toolchain.h"
#include "simulator/engine/interface.h"

namespace gantry::jit {

/// A kernel on its way to becoming a sim::Kernel.
struct KernelPlan {
  std::string name;
  llvm::Function* function;
  sim::Kernel record;  ///< Without its pointers.
  std::vector<sim::Parameter> parameters;
};

struct ImagePlan {
  sim::Vendor vendor;
  uint32_t warp_size;
  std::vector<KernelPlan> kernels;
};

// exports.cpp

/// Turns the lists of constructors and destructors into the kernels that a real back end makes.
void add_constructor_kernels(llvm::Module& module, sim::Vendor vendor);

/// Lists the kernels and variables that the host may ask for, and makes everything internal under a
/// name that nothing in the host's libraries has.
std::vector<KernelPlan> gather_exports(llvm::Module& module);

/// A private constant: a string, or a structure of `rows`. Like rows have the layout of an array.
llvm::Constant* define_text(llvm::Module& module, llvm::StringRef text);
llvm::GlobalVariable* define_table(llvm::Module& module, llvm::ArrayRef<llvm::Constant*> rows,
                                   const llvm::Twine& name);

// stack_use.cpp

/// Notes what each kernel and function would take of a GPU's stack. It needs the GPU's own IR.
void measure_stacks(llvm::Module& module, ImagePlan& plan);

/// Makes the functions that could overflow that stack count their frames against it.
void count_stack_use(llvm::Module& module);

// checker/instrumentation/checks.cpp

/// Makes accesses, allocations and barriers call the checker, and defines the check::Image.
void add_checks(llvm::Module& module, const std::vector<KernelPlan>& kernels);

// counters.cpp

/// Copies each kernel, under a name with costs::kTwinSuffix. It comes before gather_exports.
void add_counted_twins(llvm::Module& module);

/// Makes those twins, and the functions that kernels call, count. Defines the costs::Table.
void add_counters(llvm::Module& module);

// memory.cpp: these two need the GPU's data layout.

/// Moves shared variables into the running team's memory, and notes how much each kernel has. Those
/// that have no place yet get `gap` bytes after them, which count towards no limit.
void lower_shared_variables(llvm::Module& module, std::vector<KernelPlan>& kernels, uint32_t gap);

/// AMD's shared and private pointers have 32 bits. They get 64 in registers and keep 32 elsewhere.
void widen_pointers(llvm::Module& module, const llvm::DataLayout& host);

// builtin_calls.cpp

/// Replaces intrinsics, vendors' math and inline assembly with calls into `builtins`, which is yet
/// to be linked. Refuses what has no replacement.
void call_builtins(llvm::Module& module, const llvm::Module& builtins);

/// Calls a function of the built-ins or the checker, which it declares if need be.
llvm::CallInst* call_hook(llvm::IRBuilder<>& builder, const llvm::Twine& name, llvm::Type* result,
                          llvm::ArrayRef<llvm::Value*> arguments);

/// The same bits as another type of at most 64, or the same number as another floating-point type.
llvm::Value* convert(llvm::IRBuilder<>& builder, llvm::Value* value, llvm::Type* type);

// waits.cpp

using Globals = llvm::SetVector<const llvm::GlobalValue*>;

/// Adds all that running any of `found` may call or refer to.
void add_all_reachable(Globals& found);

/// All that running `function` may call or refer to.
Globals reachable_from(const llvm::Function& function);

/// Tells the engine of each read that a loop may be waiting on.
void add_polls(llvm::Module& module);

/// Keeps sim::ThreadRegisters::path_end up to date for the operations that depend on it.
void add_paths(llvm::Module& module, sim::Vendor vendor);

/// Whether running `function` may let other threads run.
bool may_wait(const llvm::Function& function);

// lockstep.cpp: between add_polls and add_paths.

/// Keeps the lanes of an AMD wave from getting ahead of those that poll.
void add_lockstep(llvm::Module& module, const std::vector<KernelPlan>& kernels);

// debug.cpp

/// Keeps the host's optimiser off `function`.
void leave_unoptimised(llvm::Function& function);

/// A function that has variables to show keeps them in sight, and is optimised no further.
void prepare_for_debuggers(llvm::Module& module);

// exports.cpp

/// Gives each kernel the form of sim::Kernel::entry, and defines the sim::Image.
void export_image(llvm::Module& module, ImagePlan& plan);

// address_checks.cpp: after the host's optimiser.

/// Has the engine check the target of each call through a pointer.
void check_calls(llvm::Module& module);

/// Has it check what is loaded and stored too. The checker does that itself.
void check_accesses(llvm::Module& module, sim::Vendor vendor);

}  // namespace gantry::jit
