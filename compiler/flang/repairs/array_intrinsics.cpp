// Flang leaves the array intrinsics to its library unless it optimises, and `matmul` even then. Its
// library is not built for a GPU, so they become loops at every level.
#include <flang/Optimizer/HLFIR/Passes.h>
#include <mlir/Pass/PassManager.h>

#include "compiler/flang/repairs.h"

namespace gantry::flang {

using namespace mlir;

void array_intrinsics(ModuleOp module) {
  PassManager passes(module.getContext());
  passes.addPass(hlfir::createSimplifyHLFIRIntrinsics({.allowNewSideEffects = true}));
  if (failed(passes.run(module)))
    refuse(module, "Flang cannot make loops of this file's array intrinsics");
}

}  // namespace gantry::flang
