// The steps from bitcode to machine code, which all targets share.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "base/file.h"

struct LLVMOpaqueTargetMachine;

namespace llvm {
class Function;
class LLVMContext;
class Module;
}  // namespace llvm

namespace gantry::jit {

/// The address space of a team's shared memory, for both vendors.
inline constexpr unsigned kSharedSpace = 3;

/// Ends the tool with a message. `reason` has no capital or full stop.
[[noreturn]] void refuse(const std::string& reason);

/// Reads and verifies the IR of an NVIDIA or AMD GPU. It lives as long as the tool.
llvm::Module& read_image(std::string_view bitcode);

/// Reads a library of functions, each of which is parsed only if it is linked.
std::unique_ptr<llvm::Module> read_library(const std::string& path, llvm::LLVMContext& context);

/// Adds what `module` needs of `library`, as internal definitions.
void link_library(llvm::Module& module, std::unique_ptr<llvm::Module> library);

/// Refuses `module` if it uses something that it does not define, other than intrinsics and
/// `provided`. A name there may end in `*`.
void require_definitions(const llvm::Module& module, std::span<const std::string_view> provided);

/// The path of a file in the tool's own directory.
std::string beside_tool(std::string_view name);

/// The descriptor of a new file in memory, which the tool's children inherit.
int open_memory_file();
void write_memory_file(const base::File& file, std::string_view contents);

/// Links object files into a shared object.
std::string link_shared(std::span<const std::string> objects, std::span<const std::string> options);

/// `passes` are written as for `opt -passes`. Without a machine they assume nothing about one.
void run_passes(llvm::Module& module, const char* passes,
                LLVMOpaqueTargetMachine* machine = nullptr);

/// LLVM's optimiser and code generator for one processor.
class Machine {
 public:
  Machine(const std::string& triple, const std::string& cpu, const std::string& features);
  Machine(const Machine&) = delete;
  Machine& operator=(const Machine&) = delete;
  ~Machine();

  std::string data_layout() const;

  /// Gives `module` and each of its functions this processor.
  void adopt(llvm::Module& module) const;

  void run(llvm::Module& module, const char* passes) const { run_passes(module, passes, machine_); }

  /// Moves tests that do not change within a small loop out of it, by copying the loop.
  void unswitch_loops(llvm::Function& function) const;

  enum class Output : bool { kAssembly, kObject };
  std::string emit(llvm::Module& module, Output output) const;

 private:
  std::string triple_;
  std::string cpu_;
  std::string features_;
  LLVMOpaqueTargetMachine* machine_;
};

}  // namespace gantry::jit
