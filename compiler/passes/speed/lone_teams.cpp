// On the CPU device a league usually fills the processors, so each team has one thread, and still
// pays for every parallel region inside. A team's function gets a second version for that case, in
// which those regions are plain code. It is made only if nothing in them could tell.
#include <llvm/ADT/StringSwitch.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "abi/loops.h"
#include "compiler/passes/calls.h"
#include "compiler/passes/speed/speed.h"

namespace gantry::speed {

using namespace llvm;

namespace {

constexpr StringLiteral kFork = "__kmpc_fork_call";
constexpr unsigned kRegion = 2;  // Its argument for the region's function. The variables follow.

/// What a call of the runtime gives a thread that is alone, if it then does nothing else.
std::optional<int> answer_when_alone(StringRef name) {
  return StringSwitch<std::optional<int>>(name)
      .Cases({"__kmpc_for_static_fini", "__kmpc_barrier", "__kmpc_end_reduce",
              "__kmpc_end_reduce_nowait"},
             0)
      .Cases({"__kmpc_global_thread_num", "omp_get_thread_num", "omp_get_thread_num_"}, 0)
      .Cases(
          {"__kmpc_reduce", "__kmpc_reduce_nowait", "omp_get_num_threads", "omp_get_num_threads_"},
          1)
      .Default(std::nullopt);
}

/// Flang shares out a combined loop in one call. For a team of one thread, that is the team's
/// share.
bool starts_combined_loop(const CallBase& call) {
  return passes::callee_name(&call).starts_with("__kmpc_dist_for_static_init");
}

bool starts_block_loop(const CallBase& call) {
  if (!passes::callee_name(&call).starts_with("__kmpc_for_static_init")) return false;
  const auto* code = dyn_cast<ConstantInt>(call.getArgOperand(2));
  return code != nullptr && abi::decode_schedule(static_cast<int32_t>(code->getSExtValue())).kind ==
                                abi::Schedule::kStatic;
}

class Inliner {
 public:
  explicit Inliner(Module& module) : facts_(module.getTargetTriple()), library_(facts_) {}

  /// A copy of the team's function with its regions inlined, or null.
  Function* version_of(Function& team) {
    Function* version = copy_of(team);
    SmallVector<CallBase*> forks;
    for (CallBase* call : calls_in(*version)) {
      const StringRef name = passes::callee_name(call);
      if (name == kFork) forks.push_back(call);
      // A clause for the next region, or a change of its size.
      if (name.starts_with("__kmpc_push_") || name.starts_with("omp_set_")) return discard(version);
    }
    int inlined = 0;
    for (CallBase* fork : forks) inlined += try_to_inline(*fork) ? 1 : 0;
    return inlined > 0 ? version : discard(version);
  }

 private:
  static SmallVector<CallBase*> calls_in(Function& function) {
    SmallVector<CallBase*> calls;
    for (Instruction& instruction : instructions(function)) {
      if (isa<CallBase>(instruction) && !isa<IntrinsicInst>(instruction))
        calls.push_back(cast<CallBase>(&instruction));
    }
    return calls;
  }

  static Function* discard(Function* function) {
    function->eraseFromParent();
    return nullptr;
  }

  /// With -g, the code is in a second function.
  static Function* copy_of(Function& function) {
    ValueToValueMapTy map;
    Function* copy = CloneFunction(&function, map);
    for (CallBase* call : calls_in(*copy)) {
      InlineFunctionInfo ignored;
      if (passes::callee_name(call).contains("_debug__") &&
          passes::callee_name(call).contains("omp_outlined"))
        InlineFunction(*call, ignored);
    }
    return copy;
  }

  bool knows_nothing_of_openmp(Function* function) {
    if (function == nullptr) return false;
    if (function->isDeclaration()) {
      LibFunc known{};
      const StringRef name = function->getName();
      return library_.getLibFunc(*function, known) || function->doesNotReturn() ||
             name.starts_with("_FortranA") || name.starts_with("__gantry_divide_index");
    }
    if (const auto [entry, is_new] = verdicts_.try_emplace(function, true); !is_new)
      return entry->second;
    const bool verdict = all_of(calls_in(*function), [&](CallBase* call) {
      return knows_nothing_of_openmp(call->getCalledFunction());
    });
    // A caller in a cycle may have relied on the first guess.
    if (!verdict) verdicts_.clear();
    return verdicts_[function] = verdict;
  }

  bool try_to_inline(CallBase& fork) {
    auto* original = dyn_cast<Function>(fork.getArgOperand(kRegion));
    if (original == nullptr || original->arg_size() + 1 != fork.arg_size()) return false;
    Function* region = copy_of(*original);
    const SmallVector<CallBase*> calls = calls_in(*region);
    const auto is_harmless = [&](CallBase* call) {
      return answer_when_alone(passes::callee_name(call)) || starts_block_loop(*call) ||
             starts_combined_loop(*call) || knows_nothing_of_openmp(call->getCalledFunction());
    };
    if (!all_of(calls, is_harmless)) return discard(region) != nullptr;
    for (CallBase* call : calls) {
      IRBuilder<> builder(call);
      const std::optional<int> answer = answer_when_alone(passes::callee_name(call));
      if (starts_block_loop(*call)) {
        builder.CreateStore(builder.getInt32(1),
                            call->getArgOperand(3));  // It has the last iteration.
      } else if (!answer) {
        continue;
      } else if (!call->getType()->isVoidTy()) {
        call->replaceAllUsesWith(ConstantInt::get(call->getType(), *answer));
      }
      call->eraseFromParent();
    }
    IRBuilder<> builder(&fork);
    Value* number = passes::make_local(builder, builder.getInt32Ty());
    builder.CreateStore(builder.getInt32(0), number);
    SmallVector<Value*> arguments{number, number};
    append_range(arguments, drop_begin(fork.args(), kRegion + 1));
    region->removeFnAttr(Attribute::NoInline);
    region->addFnAttr(Attribute::AlwaysInline);
    builder.CreateCall(region, arguments);
    fork.eraseFromParent();
    return true;
  }

  TargetLibraryInfoImpl facts_;
  TargetLibraryInfo library_;
  DenseMap<const Function*, bool> verdicts_;
};

void use_when_alone(Function& team, Function& version) {
  IRBuilder<> builder(&*team.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  if (DISubprogram* source = team.getSubprogram())
    builder.SetCurrentDebugLocation(
        DILocation::get(team.getContext(), source->getLine(), 0, source));
  const DebugLoc place = builder.getCurrentDebugLocation();
  Value* is_alone = passes::call(builder, "__gantry_is_alone", builder.getInt32Ty(), {});
  Instruction* end = SplitBlockAndInsertIfThen(builder.CreateIsNotNull(is_alone),
                                               builder.GetInsertPoint(), /*Unreachable=*/true);
  builder.SetInsertPoint(end);
  builder.SetCurrentDebugLocation(place);
  builder.CreateCall(&version, SmallVector<Value*>(make_pointer_range(team.args())));
  builder.CreateRetVoid();
  end->eraseFromParent();
}

}  // namespace

void lone_teams(Module& module) {
  Inliner inliner(module);
  for (CallBase* league : passes::calls_of(module, "__kmpc_fork_teams")) {
    auto* team = dyn_cast<Function>(league->getArgOperand(kRegion));
    if (team == nullptr || team->hasOptNone() || team->hasFnAttribute(Attribute::SanitizeThread))
      continue;
    Function* version = inliner.version_of(*team);
    if (version == nullptr) continue;
    use_when_alone(*team, *version);
    version->removeFnAttr(Attribute::AlwaysInline);
    version->addFnAttr(Attribute::NoInline);
    const auto sizes_league = [](const Instruction& one) {
      return passes::callee_name(&one).starts_with("__kmpc_push_num_teams");
    };
    if (none_of(instructions(*league->getFunction()), sizes_league))
      version->addFnAttr(kUnorderedAttribute);
  }
}

}  // namespace gantry::speed
