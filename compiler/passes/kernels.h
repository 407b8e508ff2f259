// Target regions in IR: a kernel in a device's, and its stand-in in the host's.
#pragma once

#include <llvm/IR/InstrTypes.h>
#include <llvm/IR/Module.h>

namespace gantry::passes {

inline constexpr llvm::StringLiteral kKernelPrefix = "__omp_offloading_";

/// The names of the module's target regions, as the host's compilation has listed them.
llvm::SmallVector<std::string> region_names(const llvm::Module& module);

/// In a device's compilation by Clang, the host's module without the bodies of its functions. Else
/// null.
std::unique_ptr<llvm::Module> read_host_module(const llvm::Module& device);

/// The places of abi::KernelEnvironment's fields in its first member.
enum class Setting : uint8_t {
  kRuntimeServesWorkers = 0,
  kMode = 2,
  kMostThreads = 4,
  kReductionBytes = 7
};

int64_t setting(const llvm::GlobalVariable& environment, Setting which);
void set(llvm::GlobalVariable& environment, Setting which, int64_t value);

/// The function's call of __kmpc_target_init, or null.
llvm::CallBase* start_of(llvm::Function& kernel);
llvm::GlobalVariable& environment_of(llvm::CallBase& start);
/// Where the code begins that `start` lets through.
llvm::BasicBlock& code_after(llvm::CallBase& start);

/// Fails the build. `where` gives the line, and may be null.
void refuse(llvm::Module& module, const llvm::Instruction* where, const llvm::Twine& message);

}  // namespace gantry::passes
