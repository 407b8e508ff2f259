// Flang's library assigns a derived type by a table of its components, which a GPU does not have.
// The device's library copies bytes, so a type with allocatable components is assigned here, one by
// one.
#include "compiler/flang/repairs.h"

namespace gantry::flang {

using namespace mlir;

namespace {

class Assigner {
 public:
  explicit Assigner(hlfir::AssignOp statement)
      : statement_(statement), builder_(builder_at(statement)), where_(statement.getLoc()) {}

  void assign(hlfir::Entity to, hlfir::Entity from, bool may_allocate) {
    auto type = dyn_cast<fir::RecordType>(to.getFortranElementType());
    if (!type || !fir::isRecordWithAllocatableMember(type)) {
      hlfir::AssignOp::create(builder_, where_, from, to, may_allocate);
    } else if (may_allocate || to.isPolymorphic() || !from.isVariable()) {
      refuse(statement_,
             "a GPU cannot make a copy of a type with allocatable components here; assign the "
             "components one by one");
    } else if (to.isArray()) {
      const OpBuilder::InsertionGuard guard(builder_);
      const hlfir::LoopNest loops =
          hlfir::genLoopNest(where_, builder_, hlfir::genExtentsVector(where_, builder_, to));
      builder_.setInsertionPointToStart(loops.body);
      assign(hlfir::getElementAt(where_, builder_, to, loops.oneBasedIndices),
             hlfir::getElementAt(where_, builder_, from, loops.oneBasedIndices), false);
    } else {
      for (const auto& [name, own_type] : type.getTypeList())
        assign_component(component(to, name, own_type), component(from, name, own_type));
    }
  }

 private:
  hlfir::Entity component(hlfir::Entity whole, StringRef name, Type type) {
    const auto record = cast<fir::RecordType>(whole.getFortranElementType());
    const Value field = fir::FieldIndexOp::create(
        builder_, where_, fir::FieldType::get(builder_.getContext()), name, record, ValueRange());
    return hlfir::Entity(
        fir::CoordinateOp::create(builder_, where_, builder_.getRefType(type),
                                  hlfir::genVariableRawAddress(where_, builder_, whole), field)
            .getResult());
  }

  void assign_component(hlfir::Entity to, hlfir::Entity from) {
    const Type type = fir::unwrapRefType(to.getType());
    if (!fir::isAllocatableType(type)) {
      if (fir::isRecordWithAllocatableMember(fir::unwrapSequenceType(type)))
        return assign(to, from, false);
      fir::StoreOp::create(builder_, where_, fir::LoadOp::create(builder_, where_, from), to);
      return;
    }
    const Value source = fir::LoadOp::create(builder_, where_, from);
    builder_
        .genIfThenElse(where_, builder_.genIsNotNullAddr(
                                   where_, fir::BoxAddrOp::create(builder_, where_, source)))
        .genThen([&] { assign(to, hlfir::Entity(source), /*may_allocate=*/true); })
        .genElse([&] {
          fir::FreeMemOp::create(
              builder_, where_,
              fir::BoxAddrOp::create(builder_, where_, fir::LoadOp::create(builder_, where_, to)));
          fir::StoreOp::create(builder_, where_, source, to);
        })
        .end();
  }

  hlfir::AssignOp statement_;
  fir::FirOpBuilder builder_;
  Location where_;
};

}  // namespace

void derived_assignment(ModuleOp module) {
  for (hlfir::AssignOp statement : all<hlfir::AssignOp>(module)) {
    const hlfir::Entity to(statement.getLhs());
    if (!fir::isRecordWithAllocatableMember(to.getFortranElementType()) ||
        statement->getParentOfType<omp::PrivateClauseOp>())
      continue;
    Assigner(statement).assign(to, hlfir::Entity(statement.getRhs()), statement.getRealloc());
    statement.erase();
  }
}

}  // namespace gantry::flang
