// Flang passes the `thread_limit` of a target construct as a wish for that many threads, so it
// binds no parallel region on the CPU device. A note tells the runtime that it is a limit.
#include "compiler/flang/repairs.h"

namespace gantry::flang {

using namespace mlir;

void limit_of_threads(ModuleOp module) {
  for (omp::TargetOp region : all<omp::TargetOp>(module)) {
    if (!region.getThreadLimit()) continue;
    fir::FirOpBuilder builder = builder_at(region);
    call(builder, region.getLoc(), "__gantry_note_thread_limit", {},
         builder.createConvert(region.getLoc(), builder.getI64Type(), region.getThreadLimit()));
    builder.setInsertionPointAfter(region);
    call(builder, region.getLoc(), "__gantry_end_notes", {}, {});
  }
}

}  // namespace gantry::flang
