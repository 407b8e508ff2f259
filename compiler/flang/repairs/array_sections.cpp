// Flang finds a section's first element with the wrong extents, and takes its elements to lie side
// by side. Here a map has the bytes from the section's first element to its last. A `target update`
// names the first alone, and notes tell the runtime the section's shape.
#include "compiler/flang/maps.h"
#include "compiler/flang/repairs.h"

namespace gantry::flang {

using namespace mlir;

namespace {

class Section {
 public:
  /// `array` is a descriptor of the whole array.
  Section(omp::MapInfoOp map, Value array)
      : map_(map), builder_(builder_at(map)), where_(map.getLoc()), array_(array) {
    element_bytes_ = fir::BoxEleSizeOp::create(builder_, where_, builder_.getIndexType(), array);
    first_ = number(0);
    for (auto [index, value] : enumerate(map.getBounds())) {
      auto bounds = value.getDefiningOp<omp::MapBoundsOp>();
      const Value lower = as_index(bounds.getLowerBound());
      const Value upper = as_index(bounds.getUpperBound());
      const Value stride =
          fir::BoxDimsOp::create(builder_, where_, array, number(index)).getByteStride();
      first_ =
          make<arith::AddIOp>(first_, make<arith::MinSIOp>(make<arith::MulIOp>(lower, stride),
                                                           make<arith::MulIOp>(upper, stride)));
      const Value count = make<arith::AddIOp>(make<arith::SubIOp>(upper, lower), number(1));
      dimensions_.push_back(
          {.count = make<arith::MaxSIOp>(count, number(0)),
           .pitch = make<arith::MaxSIOp>(stride, make<arith::SubIOp>(number(0), stride))});
    }
    is_empty_ = builder_.createBool(where_, false);
    for (const Dimension& dimension : dimensions_)
      is_empty_ = make<arith::OrIOp>(
          is_empty_, make<arith::CmpIOp>(arith::CmpIPredicate::eq, dimension.count, number(0)));
    first_ = make<arith::SelectOp>(is_empty_, number(0), first_);
  }

  void map_span() {
    Value bytes = element_bytes_;
    for (const Dimension& dimension : dimensions_)
      bytes = make<arith::AddIOp>(
          bytes,
          make<arith::MulIOp>(make<arith::SubIOp>(dimension.count, number(1)), dimension.pitch));
    map_bytes(bytes);
  }

  void update_elements(omp::TargetUpdateOp update) {
    map_bytes(element_bytes_);
    builder_.setInsertionPoint(update);
    const Value base = as_index(fir::BoxAddrOp::create(builder_, where_, array_));
    call(builder_, where_, "__gantry_note_section", {},
         {make<arith::AddIOp>(base, first_), /*name=*/number(0)});
    for (const Dimension& dimension : reverse(dimensions_))
      call(builder_, where_, "__gantry_note_dimension", {}, {dimension.count, dimension.pitch});
  }

 private:
  struct Dimension {
    Value count;
    Value pitch;
  };

  template <class Operation, class... Operands>
  Value make(Operands... operands) {
    return Operation::create(builder_, where_, operands...);
  }
  Value number(int64_t value) {
    return builder_.createIntegerConstant(where_, builder_.getIndexType(), value);
  }
  Value as_index(Value value) {
    return builder_.createConvert(where_, builder_.getIndexType(), value);
  }

  void map_bytes(Value bytes) {
    bytes = make<arith::SelectOp>(is_empty_, number(0), bytes);
    const Value last = make<arith::SubIOp>(make<arith::AddIOp>(first_, bytes), number(1));
    map_.getBoundsMutable().assign(make<omp::MapBoundsOp>(builder_.getType<omp::MapBoundsType>(),
                                                          first_, last, bytes, number(1),
                                                          /*stride_in_bytes=*/false, number(0)));
    map_.setVarType(builder_.getI8Type());
  }

  omp::MapInfoOp map_;
  fir::FirOpBuilder builder_;
  Location where_;
  Value array_;
  Value element_bytes_;
  Value first_;  ///< The least offset of an element.
  Value is_empty_;
  SmallVector<Dimension> dimensions_;
};

/// A descriptor of the array that `map` has a section of. Null if Flang maps that rightly.
Value array_of(omp::MapInfoOp map) {
  fir::FirOpBuilder builder = builder_at(map);
  const size_t rank = map.getBounds().size();
  const auto descriptor = dyn_cast<fir::BaseBoxType>(fir::unwrapRefType(map.getVarPtr().getType()));
  if (map.getVarPtrPtr()) {
    if (!descriptor || fir::getBoxRank(descriptor) != rank) return {};
    if (rank == 0 && !isa<fir::ClassType>(descriptor) &&
        !fir::hasDynamicSize(fir::unwrapRefType(descriptor.getEleTy())))
      return {};
    return fir::LoadOp::create(builder, map.getLoc(), map.getVarPtr());
  }
  auto variable = map.getVarPtr().getDefiningOp<fir::FortranVariableOpInterface>();
  const Type array = fir::unwrapRefType(map.getVarPtr().getType());
  const bool is_plain_vector = rank == 1 &&
                               !isa<fir::CharacterType>(fir::unwrapSequenceType(array)) &&
                               none_of(map->getUsers(), llvm::IsaPred<omp::MapInfoOp>);
  if (descriptor || rank == 0 || is_plain_vector || !variable || !variable.getShape() ||
      !map.getMembers().empty() || !isa<fir::SequenceType>(array) ||
      cast<fir::SequenceType>(array).getDimension() != rank)
    return {};
  const ValueRange lengths = fir::characterWithDynamicLen(fir::unwrapSequenceType(array))
                                 ? ValueRange(variable.getExplicitTypeParams())
                                 : ValueRange();
  return fir::EmboxOp::create(builder, map.getLoc(), fir::BoxType::get(array), map.getVarPtr(),
                              variable.getShape(), /*slice=*/Value(), lengths);
}

}  // namespace

void array_sections(ModuleOp module) {
  llvm::SetVector<Operation*> noted;
  for (const omp::MapInfoOp map : all<omp::MapInfoOp>(module)) {
    const Value array = array_of(map);
    if (!array) continue;
    const auto update =
        find_if(map->getUsers(), [](Operation* user) { return isa<omp::TargetUpdateOp>(user); });
    if (update == map->user_end()) {
      Section(map, array).map_span();
    } else {
      noted.insert(*update);
      Section(map, array).update_elements(cast<omp::TargetUpdateOp>(*update));
    }
  }
  for (Operation* update : noted) {
    fir::FirOpBuilder builder = builder_at(update->getNextNode());
    call(builder, update->getLoc(), "__gantry_end_notes", {}, {});
  }
}

}  // namespace gantry::flang
