// Flang ends a `target data` region on the default device of that moment, which may not be the one
// on which the region began.
#include "compiler/flang/repairs.h"

namespace gantry::flang {

using namespace mlir;

void device_of_a_data_region(ModuleOp module) {
  for (omp::TargetDataOp region : all<omp::TargetDataOp>(module)) {
    if (region.getDevice()) continue;
    fir::FirOpBuilder builder = builder_at(region);
    region.getDeviceMutable().assign(
        call(builder, region.getLoc(), "omp_get_default_device", builder.getI32Type(), {}));
  }
}

}  // namespace gantry::flang
