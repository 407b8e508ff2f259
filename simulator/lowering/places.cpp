#include "simulator/lowering/places.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/DebugInfo.h>

#include "checker/shadow/image.h"

namespace gantry::jit {

using namespace llvm;

std::string path_of(const DIScope& scope) {
  const StringRef file = scope.getFilename();
  return file.starts_with("/") ? file.str() : (scope.getDirectory() + "/" + file).str();
}

bool is_users(const Function& function) {
  const DISubprogram* source = function.getSubprogram();
  return source != nullptr && !check::is_system_file(path_of(*source));
}

const DILocation* users_place(const Instruction& instruction) {
  const DILocation* place = instruction.getDebugLoc().get();
  while (place != nullptr && check::is_system_file(path_of(*place->getScope())))
    place = place->getInlinedAt();
  return place != nullptr && place->getLine() != 0 ? place : nullptr;
}

// An access that the optimiser has moved has no line. What uses a load's value, or makes a
// store's, usually has the right one.
const DILocation* related_place(const Instruction& access) {
  constexpr size_t kMostRelatives = 32;
  SetVector<const Value*> relatives;
  relatives.insert(&access);
  for (size_t i = 0; i < std::min(relatives.size(), kMostRelatives); ++i) {
    const auto* relative = dyn_cast<Instruction>(relatives[i]);
    if (relative == nullptr) continue;
    const DILocation* place = users_place(*relative);
    if (place != nullptr && !isa<PHINode>(relative)) return place;
    if (isa<StoreInst>(access)) {
      relatives.insert(relative->value_op_begin(), relative->value_op_end());
    } else {
      relatives.insert(relative->user_begin(), relative->user_end());
    }
  }
  for (const Instruction* next = &access; next != nullptr; next = next->getNextNode()) {
    if (const DILocation* place = users_place(*next)) return place;
  }
  return nullptr;
}

}  // namespace gantry::jit
