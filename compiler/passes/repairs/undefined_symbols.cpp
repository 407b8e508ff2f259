// A link for the simulator leaves IR, so it would not notice what no device code defines. It fails
// here as the link for a real GPU does.
#include <llvm/Demangle/Demangle.h>
#include <llvm/Support/Process.h>

#include "abi/fortran_name.h"
#include "abi/kernel_name.h"
#include "compiler/passes/calls.h"
#include "compiler/passes/kernels.h"
#include "compiler/passes/repairs.h"

namespace gantry::repairs {

using namespace llvm;

namespace {

/// By the simulator, or by the driver that it stands in for.
bool is_provided(StringRef name) {
  return name.starts_with("llvm.") || name.starts_with("__nv") || name.starts_with("__ocml_") ||
         is_contained({"vprintf", "malloc", "free", "__assertfail"}, name);
}

/// An instruction, or a variable that the host may ask for, such as the address of a virtual table.
const User* user_of(const Value& value) {
  for (const User* user : value.users()) {
    if (isa<Instruction>(user)) return user;
    const auto* variable = dyn_cast<GlobalVariable>(user);
    if (variable != nullptr && !variable->hasLocalLinkage() && !variable->hasAppendingLinkage())
      return user;
    if (isa<GlobalValue>(user)) continue;
    if (const User* further = user_of(*user)) return further;
  }
  return nullptr;
}

std::string as_written(StringRef symbol) { return abi::fortran_name(demangle(symbol)); }

std::string name_of(const Function& function) {
  const std::optional<abi::KernelName> kernel = abi::parse_kernel_name(function.getName());
  if (!kernel) return "'" + as_written(function.getName()) + "'";
  return "the target region in '" + as_written(kernel->function) + "' at line " +
         std::to_string(kernel->line);
}

}  // namespace

void undefined_symbols(Module& module) {
  constexpr unsigned kSharedSpace = 3;
  if (!is_for_simulator(module)) return;
  bool is_whole = true;
  for (const GlobalValue& value : module.global_values()) {
    if (!value.isDeclaration() || value.hasExternalWeakLinkage() ||
        value.getAddressSpace() == kSharedSpace || is_provided(value.getName()))
      continue;
    const User* user = user_of(value);
    if (user == nullptr) continue;
    const auto* code = dyn_cast<Instruction>(user);
    passes::refuse(module, code,
                   "no device code defines '" + as_written(value.getName()) + "', which " +
                       (code != nullptr ? name_of(*code->getFunction()) : "a device variable") +
                       " uses; what another file defines needs 'declare target' there");
    is_whole = false;
  }
  // The link wrapper for NVIDIA prints LLVM's errors, and then goes on.
  if (!is_whole) sys::Process::Exit(1, /*NoCleanup=*/true);
}

}  // namespace gantry::repairs
