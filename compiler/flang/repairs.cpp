#include "compiler/flang/repairs.h"

#include "compiler/flang/stages.h"
#include "compiler/passes/skipped.h"

namespace gantry::flang {

using namespace mlir;

namespace {

/// The compilations in which a repair runs.
enum class Where : uint8_t { kEverywhere, kHost, kGpu };

bool has_refused = false;

bool applies(Where where, ModuleOp module) {
  auto offloading = cast<omp::OffloadModuleInterface>(module.getOperation());
  if (where == Where::kHost) return !offloading.getIsTargetDevice();
  return where == Where::kEverywhere || offloading.getIsGPU();
}

}  // namespace

bool repair(ModuleOp module) {
#define GANTRY_REPAIR(where, name) \
  if (applies(Where::where, module) && !repairs::is_skipped(#name)) name(module);
#include "compiler/flang/repairs.def"
#undef GANTRY_REPAIR
  return !has_refused;
}

void refuse(Operation* operation, const Twine& message) {
  if (auto place = operation->getLoc()->findInstanceOf<FileLineColLoc>())
    llvm::errs() << place.getFilename().getValue() << ':' << place.getLine() << ':'
                 << place.getColumn() << ": ";
  llvm::errs() << "error: gantry: " << message << '\n';
  has_refused = true;
}

fir::FirOpBuilder builder_at(Operation* operation) {
  return fir::FirOpBuilder(operation, fir::getKindMapping(operation->getParentOfType<ModuleOp>()));
}

Value call(fir::FirOpBuilder& builder, Location where, StringRef name, Type result,
           ValueRange arguments) {
  func::FuncOp function = builder.getNamedFunction(name);
  if (!function)
    function = builder.createFunction(
        where, name,
        builder.getFunctionType(arguments.getTypes(), result ? TypeRange(result) : TypeRange()));
  // The program may have declared it too, with other types of the same size.
  SmallVector<Value> converted;
  for (auto [argument, type] : zip(arguments, function.getArgumentTypes()))
    converted.push_back(builder.createConvert(where, type, argument));
  auto made = fir::CallOp::create(builder, where, function, converted);
  return result ? builder.createConvert(where, result, made.getResult(0)) : Value();
}

}  // namespace gantry::flang
