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

  const Type word = builder.getI64Type();
  const Value field = builder.createConvert(where, builder.getRefType(word), descriptor);
  const Value on_host = fir::LoadOp::create(builder, where, field);
  const Value device =
      region.getDevice() ? region.getDevice()
                         : call(builder, where, "omp_get_default_device", builder.getI32Type(), {});
  const Value on_device =
      call(builder, where, "__gantry_mapped_address", word,
           {on_host, builder.createConvert(where, builder.getI32Type(), device)});
  Value is_translated = builder.genIsNotNullAddr(where, on_device);
  if (const Value condition = region.getIfExpr())
    is_translated = arith::AndIOp::create(builder, where, is_translated, condition);
  fir::StoreOp::create(builder, where,
                       arith::SelectOp::create(builder, where, is_translated, on_device, on_host),
                       field);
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
