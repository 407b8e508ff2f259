#include "compiler/passes/sanitizers.h"

#include <llvm/Transforms/Instrumentation/AddressSanitizer.h>
#include <llvm/Transforms/Instrumentation/ThreadSanitizer.h>

#include "compiler/passes/repairs.h"

namespace gantry::passes {
namespace {

using namespace llvm;

struct SanitizerPass : PassInfoMixin<SanitizerPass> {
  explicit SanitizerPass(Attribute::AttrKind wish) : wish(wish) {}

  PreservedAnalyses run(Module& module, ModuleAnalysisManager& analyses) const {
    // Flang runs its pipeline on the host's code twice.
    const bool is_done =
        any_of(module, [&](const Function& one) { return one.hasFnAttribute(wish); });
    if (is_done || repairs::is_for_gpu(module)) return PreservedAnalyses::all();
    for (Function& function : module) {
      if (!function.isDeclaration()) function.addFnAttr(wish);
    }
    ModulePassManager passes;
    if (wish == Attribute::SanitizeThread) {
      passes.addPass(ModuleThreadSanitizerPass());
      passes.addPass(createModuleToFunctionPassAdaptor(ThreadSanitizerPass()));
    } else {
      passes.addPass(AddressSanitizerPass({}));
    }
    return passes.run(module, analyses);
  }
  // NOLINTNEXTLINE(readability-identifier-naming): LLVM looks for this name.
  static bool isRequired() { return true; }

  Attribute::AttrKind wish;
};

}  // namespace

void add_sanitizers(ModulePassManager& passes) {
  const StringRef name = std::getenv("__GANTRY_SANITIZE");
  if (!name.empty())
    passes.addPass(
        SanitizerPass(name == "thread" ? Attribute::SanitizeThread : Attribute::SanitizeAddress));
}

}  // namespace gantry::passes
