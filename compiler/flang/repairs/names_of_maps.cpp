// Messages and tools take a map's name from its location. Flang names only what a clause lists, and
// never the elements behind a descriptor.
#include "abi/fortran_name.h"
#include "compiler/flang/repairs.h"

namespace gantry::flang {

using namespace mlir;

namespace {

std::string as_written(StringRef name) {
  name.consume_back(".implicit_map");
  std::string text = abi::fortran_name(name);
  std::ranges::replace(text, '.', '%');
  return text;
}

void name(omp::MapInfoOp map, const std::string& text) {
  const auto place = map->getLoc()->findInstanceOf<FileLineColLoc>();
  if (place && !text.empty())
    map->setLoc(NameLoc::get(StringAttr::get(map.getContext(), text), place));
}

}  // namespace

void names_of_maps(ModuleOp module) {
  // The elements' map shares its variable with the descriptor's, and comes before it.
  DenseMap<Value, std::string> names;
  SmallVector<omp::MapInfoOp> maps = all<omp::MapInfoOp>(module);
  for (omp::MapInfoOp map : reverse(maps)) {
    if (!map.getVarPtrPtr()) names[map.getVarPtr()] = as_written(map.getName().value_or(""));
    name(map, names[map.getVarPtr()]);
  }
}

}  // namespace gantry::flang
