// OpenMP maps a variable that no clause names whole, to the device and back, unless it is a scalar.
// Flang leaves out the other components of a derived type if the region uses an allocatable one,
// copies no elements of a `declare target` allocatable, and takes a single character for a scalar.
#include "compiler/flang/maps.h"
#include "compiler/flang/repairs.h"

namespace gantry::flang {

using namespace mlir;

namespace {

bool is_declare_target(omp::MapInfoOp map, ModuleOp module) {
  auto declared = map.getVarPtr().getDefiningOp<hlfir::DeclareOp>();
  auto address = declared ? declared.getMemref().getDefiningOp<fir::AddrOfOp>() : fir::AddrOfOp();
  auto variable = address ? module.lookupSymbol<omp::DeclareTargetInterface>(address.getSymbol())
                          : omp::DeclareTargetInterface();
  return variable && variable.isDeclareTarget();
}

}  // namespace

void implicit_maps(ModuleOp module) {
  const MapFlags both_ways = MapFlags::to | MapFlags::from;
  for (omp::MapInfoOp map : all<omp::MapInfoOp>(module)) {
    if (!has(map, MapFlags::implicit)) continue;
    if (isa<fir::RecordType>(map.getVarType()) && has(map, both_ways)) map.setPartialMap(false);
    if (is_by_value(map) && isa<fir::CharacterType>(map.getVarType()))
      map_by_reference(map, both_ways);
    if (map.getVarPtrPtr() && !has(map, both_ways) && is_declare_target(map, module))
      map_by_reference(map, both_ways);
  }
}

}  // namespace gantry::flang
