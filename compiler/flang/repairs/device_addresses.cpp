// For a variable with a descriptor, `use_device_addr` gives the region the address of the device's
// descriptor, or none. The host's code needs a descriptor of its own, with the device's address in
// it.
#include "compiler/flang/maps.h"
#include "compiler/flang/repairs.h"

namespace gantry::flang {

using namespace mlir;

namespace {

Value descriptor_for(omp::MapInfoOp map, omp::TargetDataOp region, Type type) {
  fir::FirOpBuilder builder = builder_at(&region.getRegion().front().front());
  const Location where = region.getLoc();
  const Value descriptor = builder.createTemporary(where, map.getVarType());
  fir::StoreOp::create(builder, where, fir::LoadOp::create(builder, where, map.getVarPtr()),
                       descriptor);

  const Value device =
      region.getDevice() ? region.getDevice()
                         : call(builder, where, "omp_get_default_device", builder.getI32Type(), {});
  const Value condition = region.getIfExpr() ? region.getIfExpr() : builder.createBool(where, true);
  call(builder, where, "__gantry_use_device_address", {},
       {builder.createConvert(where, builder.getRefType(builder.getI8Type()), descriptor),
        builder.createConvert(where, builder.getI32Type(), device),
        arith::ExtUIOp::create(builder, where, builder.getI32Type(), condition)});
  return isa<fir::BaseBoxType>(type) ? fir::LoadOp::create(builder, where, descriptor) : descriptor;
}

}  // namespace

void device_addresses(ModuleOp module) {
  for (omp::TargetDataOp region : all<omp::TargetDataOp>(module)) {
    const auto arguments =
        cast<omp::BlockArgOpenMPOpInterface>(region.getOperation()).getUseDeviceAddrBlockArgs();
    for (auto [variable, inside] : zip(region.getUseDeviceAddrVars(), arguments)) {
      const auto map = variable.getDefiningOp<omp::MapInfoOp>();
      if (!elements_of(map)) continue;
      inside.replaceAllUsesWith(descriptor_for(map, region, inside.getType()));
    }
  }
}

}  // namespace gantry::flang
