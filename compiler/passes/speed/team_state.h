// Which code depends on the state that the device runtime keeps for a team.
#pragma once

#include <llvm/IR/Module.h>

#include "compiler/passes/speed/lean.h"

namespace gantry::speed {

class TeamState {
 public:
  explicit TeamState(llvm::Module& module);

  /// What keeps `call` from working in a lean kernel's parallel region, even if it is inlined.
  std::optional<Obstacle> obstacle_in(const llvm::CallBase& call);

  /// Whether `function` works there only if it is inlined, and outside the regions not at all.
  bool asks_whether_lean(const llvm::Function* function) const {
    return askers_.contains(function);
  }

  /// Inlines those into `kernel`, with the answer yes.
  void answer_in(llvm::Function& kernel) const;

  /// Before `function` is deleted.
  void forget(const llvm::Function& function) { askers_.erase(&function); }

 private:
  std::optional<Obstacle> obstacle_in(const llvm::Function& function);

  llvm::DenseSet<const llvm::Function*> askers_;
  llvm::DenseSet<const llvm::Function*> harmless_;
  llvm::SmallPtrSet<const llvm::Function*, 8> under_way_;
};

}  // namespace gantry::speed
