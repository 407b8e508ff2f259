// Flang bounds a kernel's threads by what its regions ask for. A generic kernel needs one more
// warp, for its main thread.
#include "abi/device_runtime.h"
#include "compiler/passes/calls.h"
#include "compiler/passes/compilation.h"
#include "compiler/passes/kernels.h"
#include "compiler/passes/repairs.h"

namespace gantry::repairs {

using namespace llvm;

void flang_main_thread(Module& module) {
  constexpr int64_t kMostThreads = 1024;
  const int64_t warp = module.getTargetTriple().isAMDGCN() ? 64 : 32;
  for (CallBase* start : passes::calls_of(module, "__kmpc_target_init")) {
    Function& kernel = *start->getFunction();
    if (!kernel.hasFnAttribute(passes::kFlangFlag)) continue;
    GlobalVariable& environment = passes::environment_of(*start);
    const int64_t bound = setting(environment, passes::Setting::kMostThreads);
    if (bound <= 0 ||
        setting(environment, passes::Setting::kMode) != static_cast<int>(abi::KernelMode::kGeneric))
      continue;
    const int64_t threads = std::min(bound + warp, kMostThreads);
    set(environment, passes::Setting::kMostThreads, threads);
    kernel.addFnAttr("omp_target_thread_limit", std::to_string(threads));
    if (module.getTargetTriple().isAMDGCN()) {
      kernel.addFnAttr("amdgpu-flat-work-group-size", "1," + std::to_string(threads));
    } else {
      kernel.addFnAttr("nvvm.maxntid", std::to_string(threads));
    }
  }
}

}  // namespace gantry::repairs
