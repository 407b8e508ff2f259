// Flang maps an array that a region only makes private copies of, to the device and back. After
// `nowait` that copies it into a frame which may have returned. Only its shape is needed.
#include "compiler/flang/maps.h"
#include "compiler/flang/repairs.h"

namespace gantry::flang {

using namespace mlir;

void private_arrays(ModuleOp module) {
  for (const omp::TargetOp region : all<omp::TargetOp>(module)) {
    for (auto [map, inside] : mapped_by(region)) {
      const SmallVector<OpOperand*> uses = uses_of(inside);
      if (!has(map, MapFlags::implicit) || is_by_value(map) || uses.empty() ||
          !all_of(llvm::make_pointee_range(uses), needs_only_shape))
        continue;
      if (omp::MapInfoOp elements = elements_of(map)) {
        elements.setMapType(MapFlags::implicit);
      } else if (map.getMembers().empty() &&
                 fir::isa_trivial(fir::unwrapSequenceType(map.getVarType()))) {
        map.setMapType(MapFlags::implicit | MapFlags::priv);
      }
    }
  }
}

}  // namespace gantry::flang
