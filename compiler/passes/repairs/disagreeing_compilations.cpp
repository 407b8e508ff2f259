// Clang compiles a file once for the host and once for each device, and trusts that all see the
// same target regions with the same variables. A metadirective or an #ifdef can break that, and the
// kernel is then missing or gets the wrong arguments. That is refused.
#include "abi/kernel_name.h"
#include "compiler/passes/calls.h"
#include "compiler/passes/kernels.h"
#include "compiler/passes/repairs.h"

namespace gantry::repairs {

using namespace llvm;

void disagreeing_compilations(Module& module) {
  if (!is_for_device(module)) return;
  const std::unique_ptr<Module> host = passes::read_host_module(module);
  for (const std::string& name : passes::region_names(module)) {
    const Function* kernel = module.getFunction(name);
    const Function* on_host = host != nullptr ? host->getFunction(name) : nullptr;
    // A kernel's first parameter is its launch environment.
    if (kernel != nullptr && (on_host == nullptr || on_host->arg_size() + 1 == kernel->arg_size()))
      continue;
    const std::optional<abi::KernelName> parts = abi::parse_kernel_name(name);
    passes::refuse(
        module, nullptr,
        module.getSourceFileName() + ":" + Twine(parts ? parts->line : 0) + ": " +
            (kernel == nullptr
                 ? "the host has a target region here and the device has none"
                 : "this target region uses other variables on the host than on the device") +
            "; move the metadirective or #ifdef that tells them apart inside the region, and name "
            "the same variables in each branch");
  }
}

}  // namespace gantry::repairs
