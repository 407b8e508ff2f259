#include "compiler/passes/kernels.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/SourceMgr.h>

#include "compiler/passes/compilation.h"

namespace gantry::passes {

using namespace llvm;

SmallVector<std::string> region_names(const Module& module) {
  enum Field : uint8_t { kKind, kDevice, kFile, kParent, kLine, kCount };
  SmallVector<std::string> names;
  const NamedMDNode* entries = module.getNamedMetadata("omp_offload.info");
  if (entries == nullptr) return names;
  for (const MDNode* entry : entries->operands()) {
    const auto number = [&](Field field) {
      return mdconst::extract<ConstantInt>(entry->getOperand(field))->getZExtValue();
    };
    if (number(kKind) != 0) continue;
    names.push_back(formatv("{0}{1:x-}_{2:x-}_{3}_l{4}", kKernelPrefix, number(kDevice),
                            number(kFile), cast<MDString>(entry->getOperand(kParent))->getString(),
                            number(kLine)));
    if (number(kCount) != 0) names.back() += "_" + std::to_string(number(kCount));
  }
  return names;
}

std::unique_ptr<Module> read_host_module(const Module& device) {
  const Attribute path = find_attribute(device, kHostIrAttribute);
  if (!path.isValid()) return nullptr;
  SMDiagnostic ignored;
  std::unique_ptr<Module> host =
      getLazyIRFileModule(path.getValueAsString(), ignored, device.getContext());
  if (host != nullptr) consumeError(host->materializeMetadata());
  return host;
}

void refuse(Module& module, const Instruction* where, const Twine& message) {
  std::string place;
  if (where != nullptr && where->getDebugLoc())
    place =
        formatv("{0}:{1}: ", where->getDebugLoc()->getFilename(), where->getDebugLoc().getLine());
  module.getContext().emitError("gantry: " + place + message);
}

}  // namespace gantry::passes
