// The parts of add_checks().
#pragma once

#include <map>
#include <string>

#include "checker/shadow/image.h"
#include "simulator/lowering/passes.h"
#include "simulator/lowering/places.h"

namespace gantry::jit {

/// Hands out a variable that threads share.
inline constexpr llvm::StringRef kShare = "__kmpc_alloc_shared";

/// Empty unless `instruction` is a call.
inline llvm::StringRef callee_of(const llvm::Instruction* instruction) {
  const auto* call = llvm::dyn_cast_or_null<llvm::CallBase>(instruction);
  return call != nullptr ? call->getCalledOperand()->getName() : "";
}

// captures.cpp

/// The size of each array that `kernel` captures whole.
std::map<llvm::StringRef, uint64_t> captured_arrays(const llvm::Function& kernel);

/// The stores to scalars that a region has captured by value, and whose new values it never uses,
/// with their names. Only unoptimised code has them.
std::vector<std::pair<llvm::StoreInst*, llvm::StringRef>> stores_to_unread_copies(
    llvm::Function& function);

// check_tables.cpp

/// Builds the check::Image.
class CheckTables {
 public:
  /// Lists the variables. `has_pool` says that the checker is told of each use of Object::kPool.
  CheckTables(llvm::Module& module, const std::vector<KernelPlan>& kernels, bool has_pool);

  /// A new check::SiteId. `site` gets the place of `instruction`, or of one that is related to it.
  llvm::Constant* add_site(const llvm::Instruction& instruction, check::Site site = {});

  llvm::Constant* text(llvm::StringRef characters);

  /// Defines the image, and puts a gap after each variable.
  void finish();

 private:
  llvm::Constant* describe_kernel(const KernelPlan& kernel, bool has_pool);
  llvm::Constant* row(llvm::StringRef name, llvm::Constant* address, uint64_t bytes,
                      check::Object::Kind kind);

  llvm::Module& module_;
  llvm::StringMap<llvm::Constant*> texts_;
  std::vector<llvm::Constant*> sites_;
  std::vector<llvm::Constant*> globals_;
  std::vector<llvm::Constant*> kernels_;
  std::vector<llvm::GlobalVariable*> variables_;
};

// taints.cpp

/// What becomes of the value of a load.
enum class Fate : uint8_t {
  kComputed,  ///< All of it is computed with at once.
  kMerged,    ///< Some bits are set in it, and it is stored back: a bit field.
  kOpen,      ///< Only a check::Taint can tell.
};
Fate fate_of(const llvm::LoadInst& load);

struct Taints {
  llvm::DenseMap<llvm::Value*, llvm::Value*> of_values;
  llvm::DenseMap<llvm::Instruction*, llvm::Use*> of_stores;  ///< The hook's argument for each.
};

/// Gives a taint to all that follows from the loads that have one, and checks where it matters.
void spread_taints(llvm::Function& function, Taints& taints);

}  // namespace gantry::jit
