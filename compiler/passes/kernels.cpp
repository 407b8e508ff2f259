#include "compiler/passes/kernels.h"

#include <llvm/IR/ConstantFold.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/SourceMgr.h>

#include "compiler/passes/calls.h"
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

int64_t setting(const GlobalVariable& environment, Setting which) {
  return cast<ConstantInt>(
             environment.getInitializer()->getAggregateElement(0U)->getAggregateElement(
                 static_cast<unsigned>(which)))
      ->getSExtValue();
}

void set(GlobalVariable& environment, Setting which, int64_t value) {
  const auto field = static_cast<unsigned>(which);
  Type* type = environment.getValueType()->getStructElementType(0)->getStructElementType(field);
  environment.setInitializer(ConstantFoldInsertValueInstruction(
      environment.getInitializer(), ConstantInt::get(type, value), {0, field}));
}

CallBase* start_of(Function& kernel) {
  const auto is_start = [](const Instruction& one) {
    return callee_name(&one) == "__kmpc_target_init";
  };
  const auto start = find_if(kernel.getEntryBlock(), is_start);
  return start != kernel.getEntryBlock().end() ? cast<CallBase>(&*start) : nullptr;
}

GlobalVariable& environment_of(CallBase& start) {
  return *cast<GlobalVariable>(start.getArgOperand(0)->stripPointerCasts());
}

BasicBlock& code_after(CallBase& start) {
  auto* branch = cast<BranchInst>(start.user_back()->user_back());
  return *branch->getSuccessor(
      cast<ICmpInst>(branch->getCondition())->getPredicate() == ICmpInst::ICMP_EQ ? 0 : 1);
}

void refuse(Module& module, const Instruction* where, const Twine& message) {
  std::string place;
  if (where != nullptr && where->getDebugLoc())
    place =
        formatv("{0}:{1}: ", where->getDebugLoc()->getFilename(), where->getDebugLoc().getLine());
  module.getContext().emitError("gantry: " + place + message);
}

}  // namespace gantry::passes
