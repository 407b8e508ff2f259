#include "compiler/jit/parts.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/Threading.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <deque>

#include "base/file.h"
#include "compiler/jit/toolchain.h"

namespace gantry::jit {
namespace {

using namespace llvm;

/// About a fifth of a second of work.
constexpr size_t kLeastInstructions = 5000;
/// Each part costs a pass over the whole module, and memory.
constexpr size_t kMostParts = 16;

using Owners = DenseMap<const GlobalValue*, size_t>;

/// Gives each part a run of functions, and the variables that they are the first to name. A
/// debugger finds a function's static variables only in the function's own part. Part 0 has the
/// rest.
Owners share_out(Module& module, size_t instructions, size_t parts) {
  Owners owners;
  size_t before = 0;
  for (const Function& function : module) {
    const size_t size = function.getInstructionCount();
    const size_t part = owners[&function] = (before + size / 2) * parts / (instructions + 1);
    before += size;
    for (const BasicBlock& block : function) {
      for (const Instruction& instruction : block) {
        for (const Value* operand : instruction.operand_values()) {
          if (const auto* variable = dyn_cast<GlobalVariable>(operand->stripInBoundsOffsets()))
            owners.try_emplace(variable, part);
        }
      }
    }
  }
  return owners;
}

void expose_to_other_parts(Module& module) {
  // An alias cannot lead into another object file.
  for (GlobalAlias& alias : make_early_inc_range(module.aliases())) {
    alias.replaceAllUsesWith(alias.getAliasee());
    alias.eraseFromParent();
  }
  for (GlobalValue& value : module.global_values()) {
    if (!value.hasLocalLinkage()) continue;
    if (!value.hasName()) value.setName("gantry.unnamed");
    value.setLinkage(GlobalValue::ExternalLinkage);
    value.setVisibility(GlobalValue::HiddenVisibility);
  }
}

void keep_only(Module& module, const Owners& owners, size_t part) {
  for (Function& function : module) {
    if (!function.isDeclaration() && owners.lookup(&function) != part) function.deleteBody();
  }
  SmallPtrSet<const DIGlobalVariable*, 16> elsewhere;
  for (GlobalVariable& variable : module.globals()) {
    if (variable.isDeclaration() || owners.lookup(&variable) == part) continue;
    SmallVector<DIGlobalVariableExpression*> places;
    variable.getDebugInfo(places);
    for (const DIGlobalVariableExpression* place : places) elsewhere.insert(place->getVariable());
    variable.eraseMetadata(LLVMContext::MD_dbg);
    if (variable.isConstant()) {
      variable.setLinkage(GlobalValue::AvailableExternallyLinkage);
    } else {
      variable.setInitializer(nullptr);
    }
  }
  // A debugger would take a second description for a variable that has been optimised out.
  for (DICompileUnit* unit : module.debug_compile_units()) {
    SmallVector<Metadata*> kept;
    for (DIGlobalVariableExpression* place : unit->getGlobalVariables()) {
      if (!elsewhere.contains(place->getVariable())) kept.push_back(place);
    }
    unit->replaceGlobalVariables(MDTuple::get(module.getContext(), kept));
  }
}

/// Ends this process as the first of them that has failed has ended. That one has said why.
void wait_for(const std::vector<pid_t>& children) {
  int failure = 0;
  for (const pid_t child : children) {
    int status = 0;
    waitpid(child, &status, 0);
    if (failure == 0) failure = status;
  }
  if (WIFSIGNALED(failure)) std::raise(WTERMSIG(failure));
  if (failure != 0) std::_Exit(1);
}

}  // namespace

std::vector<std::string> compile_in_parts(Module& module, function_ref<std::string()> compile) {
  const size_t instructions = module.getInstructionCount();
  const size_t parts = std::min<size_t>({instructions / kLeastInstructions, kMostParts,
                                         hardware_concurrency().compute_thread_count()});
  if (parts < 2) return {compile()};

  const Owners owners = share_out(module, instructions, parts);
  expose_to_other_parts(module);
  std::signal(SIGCHLD, SIG_DFL);  // If the user's program ignores it, no status would be kept.
  std::deque<base::File> outputs;
  std::vector<pid_t> children;
  for (size_t part = 0; part < parts; ++part) {
    const base::File& output = outputs.emplace_back(open_memory_file());
    const pid_t child = children.emplace_back(fork());
    if (child < 0) refuse(std::string("cannot start a process: ") + std::strerror(errno));
    if (child != 0) continue;
    keep_only(module, owners, part);
    write_memory_file(output, compile());
    std::_Exit(0);
  }
  wait_for(children);
  std::vector<std::string> objects;
  objects.reserve(parts);
  for (const base::File& output : outputs) objects.push_back(output.read_all());
  return objects;
}

}  // namespace gantry::jit
