// The tables that tell the checker of an image's places, variables and kernels.
#include <llvm/IR/DebugInfo.h>

#include "checker/instrumentation/checks.h"
#include "simulator/lowering/variables.h"

namespace gantry::jit {
namespace {

using namespace llvm;
using Kind = check::Object::Kind;

/// Whether only a team's first thread comes to `block`, by a test of the hardware's own number.
bool is_guarded(const BasicBlock* block) {
  const BasicBlock* before = block->getSinglePredecessor();
  const auto* branch = before != nullptr ? dyn_cast<BranchInst>(before->getTerminator()) : nullptr;
  if (branch == nullptr || !branch->isConditional()) return false;
  const auto* test = dyn_cast<ICmpInst>(branch->getCondition());
  if (test == nullptr || !test->isEquality()) return false;
  const auto* zero = dyn_cast<Constant>(test->getOperand(1));
  const StringRef number = callee_of(dyn_cast<Instruction>(test->getOperand(0)));
  return zero != nullptr && zero->isNullValue() &&
         branch->getSuccessor(test->isTrueWhenEqual() ? 0 : 1) == block &&
         (number == "llvm.nvvm.read.ptx.sreg.tid.x" || number == "llvm.amdgcn.workitem.id.x");
}

}  // namespace

CheckTables::CheckTables(Module& module, const std::vector<KernelPlan>& kernels, bool has_pool)
    : module_(module) {
  std::vector<GlobalVariable*> globals;
  for (GlobalVariable& variable : module.globals()) {
    if (!variable.isDeclaration() && variable.getAddressSpace() != kSharedSpace &&
        !variable.getName().starts_with("gantry.")) {
      globals.push_back(&variable);
    }
  }
  for (GlobalVariable* variable : globals) {
    const Kind kind = is_runtimes(*variable) || variable->isConstant() ? Kind::kUnchecked
                      : variable->getInitializer()->needsRelocation()  ? Kind::kHoldsAddresses
                                                                       : Kind::kVariable;
    const uint64_t bytes = module.getDataLayout().getTypeAllocSize(variable->getValueType());
    globals_.push_back(row(source_name(*variable), variable, bytes, kind));
    if (!is_runtimes(*variable)) variables_.push_back(variable);
  }
  for (const KernelPlan& kernel : kernels) kernels_.push_back(describe_kernel(kernel, has_pool));
  sites_.push_back(nullptr);
}

Constant* CheckTables::describe_kernel(const KernelPlan& kernel, bool has_pool) {
  const Globals used = reachable_from(*kernel.function);
  // The optimiser may have inlined the function that tells of the pool's variables.
  has_pool &= any_of(used, [](const auto* one) { return one->getName().starts_with(kShare); });
  std::vector<Constant*> rows;
  const auto add = [&](StringRef name, Constant* address, Type* type, bool is_unchecked) {
    const Kind kind = has_pool && is_pool(type) ? Kind::kPool
                      : is_unchecked            ? Kind::kUnchecked
                                                : Kind::kVariable;
    rows.push_back(row(name, address, module_.getDataLayout().getTypeAllocSize(type), kind));
  };
  // On AMD, each kernel's own variables are at the same place as every other's.
  for (GlobalVariable& variable : module_.globals()) {
    const StringRef name = original_name(variable);
    if (variable.getAddressSpace() != kSharedSpace || variable.isDeclaration() ||
        !used.contains(&variable) ||
        (name.contains(".amdgcn.kernel.") && !name.ends_with("." + kernel.name + ".lds"))) {
      continue;
    }
    const StructType* gathered = gathered_type(variable);
    if (gathered == nullptr) {
      add(source_name(variable), &variable, variable.getValueType(), is_runtimes(variable));
      continue;
    }
    for (const auto [index, type] : enumerate(gathered->elements()))
      add("", field_of(variable, index), type, may_be_runtimes(type));
  }
  IRBuilder<> builder(module_.getContext());
  for (const auto& [name, bytes] : captured_arrays(*kernel.function))
    rows.push_back(row(name, builder.getInt64(0), bytes, Kind::kHostArray));
  static_assert(sizeof(check::KernelFacts) == 16);
  return ConstantStruct::getAnon({define_table(module_, rows, "gantry.objects"),
                                  builder.getInt32(rows.size()),
                                  builder.getInt32(kernel.function->getSubprogram() ? 1 : 0)});
}

Constant* CheckTables::row(StringRef name, Constant* address, uint64_t bytes, Kind kind) {
  IRBuilder<> builder(module_.getContext());
  static_assert(sizeof(check::Object) == 32);
  return ConstantStruct::getAnon({text(name), address, builder.getInt64(bytes),
                                  builder.getInt64(static_cast<uint64_t>(kind))});
}

Constant* CheckTables::text(StringRef characters) {
  Constant*& defined = texts_[characters];
  if (defined == nullptr) defined = define_text(module_, characters);
  return defined;
}

Constant* CheckTables::add_site(const Instruction& instruction, check::Site site) {
  const BasicBlock* block = instruction.getParent();
  if (site.has(check::Site::kWrites) ? is_guarded(block) : any_of(predecessors(block), is_guarded))
    site.flags |= check::Site::kGuarded;
  std::string file;
  if (const DILocation* place = related_place(instruction)) {
    file = path_of(*place->getScope());
    site.line = place->getLine();
    site.column = place == users_place(instruction) ? place->getColumn() : 0;
  } else if (is_users(*instruction.getFunction())) {
    file = path_of(*instruction.getFunction()->getSubprogram());
    site.line = instruction.getFunction()->getSubprogram()->getLine();
  }
  IRBuilder<> builder(module_.getContext());
  SmallVector<Constant*> fields{text(file)};
  for (const uint32_t number : {site.line, site.column, site.bytes, site.alignment, site.flags})
    fields.push_back(builder.getInt32(number));
  static_assert(sizeof(check::Site) == 32);
  sites_.push_back(ConstantStruct::getAnon(fields));
  return builder.getInt32(sites_.size() - 1);
}

void CheckTables::finish() {
  IRBuilder<> builder(module_.getContext());
  Constant* gap = Constant::getNullValue(ArrayType::get(builder.getInt8Ty(), check::kGapBytes));
  for (GlobalVariable* variable : variables_) {
    variable->setAlignment(module_.getDataLayout().getPreferredAlign(variable));
    variable->setUnnamedAddr(GlobalValue::UnnamedAddr::None);
    variable->replaceInitializer(ConstantStruct::getAnon({variable->getInitializer(), gap}));
  }
  sites_.front() = Constant::getNullValue(ArrayType::get(builder.getInt8Ty(), sizeof(check::Site)));
  static_assert(sizeof(check::Image) == 32);
  GlobalVariable* image =
      define_table(module_,
                   {define_table(module_, sites_, "gantry.sites"),
                    define_table(module_, globals_, "gantry.globals"),
                    define_table(module_, kernels_, "gantry.facts"),
                    builder.getInt32(sites_.size()), builder.getInt32(globals_.size())},
                   check::kImageSymbol);
  image->setLinkage(GlobalValue::ExternalLinkage);
}

}  // namespace gantry::jit
