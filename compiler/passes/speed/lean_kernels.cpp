// A kernel sets up state for everything that OpenMP lets it do, and its loops suit any schedule.
// One whose parallel regions all have the whole team, and ask for nothing more, is made lean: it
// keeps no state, and its regions are plain code.
//
// A combined loop becomes one loop in steps of the grid. If it is a collapsed nest, there is also a
// direct form, with no loop and divisions of 32 bits, which the host launches when the grid covers
// the loop.
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/ConstantFold.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "abi/device_runtime.h"
#include "abi/loops.h"
#include "compiler/passes/calls.h"
#include "compiler/passes/compilation.h"
#include "compiler/passes/kernels.h"
#include "compiler/passes/speed/collapsed_indices.h"
#include "compiler/passes/speed/speed.h"
#include "compiler/passes/speed/team_state.h"

namespace gantry::speed {

using namespace llvm;

namespace {

using abi::KernelMode;
using passes::Setting;

constexpr StringLiteral kTeamReduction = "__kmpc_nvptx_teams_reduce_nowait_v2";

SmallVector<CallBase*> calls_in(Function& function, StringRef prefix = "") {
  SmallVector<CallBase*> calls;
  for (Instruction& instruction : instructions(function)) {
    if (isa<CallBase>(instruction) && passes::callee_name(&instruction).starts_with(prefix))
      calls.push_back(cast<CallBase>(&instruction));
  }
  return calls;
}

bool is_constant(const Value* value, int64_t wanted) {
  return isa<ConstantInt>(value) && cast<ConstantInt>(value)->getSExtValue() == wanted;
}

bool has_schedule(const CallBase& start, abi::Schedule wanted) {
  const auto* code = dyn_cast<ConstantInt>(start.getArgOperand(2));
  return code != nullptr &&
         abi::decode_schedule(static_cast<int32_t>(code->getSExtValue())).kind == wanted;
}

void inline_call(CallBase& call) {
  InlineFunctionInfo ignored;
  InlineFunction(call, ignored);
}

/// Makes the outermost loop around `inside` run once.
void run_once(Instruction& inside) {
  Function& function = *inside.getFunction();
  const DominatorTree dominators(function);
  const LoopInfo loops(dominators);
  const Loop* loop = loops.getLoopFor(inside.getParent());
  if (loop == nullptr) return;
  SmallVector<BasicBlock*> latches;
  loop->getOutermostLoop()->getLoopLatches(latches);
  for (BasicBlock* latch : latches) {
    auto* branch = cast<BranchInst>(latch->getTerminator());
    branch->setCondition(ConstantInt::getBool(
        function.getContext(), branch->getSuccessor(0) != loop->getOutermostLoop()->getHeader()));
  }
}

bool can_run_once(Instruction& inside) {
  const DominatorTree dominators(*inside.getFunction());
  const LoopInfo loops(dominators);
  const Loop* loop = loops.getLoopFor(inside.getParent());
  if (loop != nullptr) loop = loop->getOutermostLoop();
  return loop != nullptr && loop->isRotatedForm() &&
         isa<BranchInst>(loop->getLoopLatch()->getTerminator());
}

/// Whether the host, which computed the count of iterations, has surely got what the kernel will.
bool follows_from_arguments(const Value* value, int depth = 0) {
  constexpr int kDeepest = 24;
  const auto* step = dyn_cast<Instruction>(value);
  if (step == nullptr) return true;
  return depth < kDeepest && !step->mayReadOrWriteMemory() && !isa<PHINode>(step) &&
         all_of(
             step->operand_values(),
             [&](const Value* one) {
               return isa<Function>(one) || follows_from_arguments(one, depth + 1);
             });
}

class Builder {
 public:
  Builder(Function& original, GlobalVariable& environment, TeamState& state, bool is_direct)
      : environment_(environment),
        state_(state),
        is_direct_(is_direct),
        kernel_{.function = copy_of(original)} {}

  Function& function() const { return kernel_.function; }
  bool could_be_direct() const { return could_be_direct_; }

  std::optional<Obstacle> build() {
    // The optimiser leaves a large function of the kernel's own as it is.
    for (CallBase* call : calls_in(function(), passes::kKernelPrefix)) inline_call(*call);
    if (std::optional<Obstacle> obstacle = call_regions_directly()) return obstacle;
    if (std::optional<Obstacle> obstacle = check_calls()) return obstacle;
    Value* scratch = drop_set_up();
    if (std::optional<Obstacle> obstacle =
            is_generic() ? run_serial_code_on_all(kernel_) : spread_over_grid())
      return obstacle;
    if (kernel_.team_reduction != nullptr) reduce_without_state(*kernel_.team_reduction, scratch);
    for (CallBase* region : kernel_.regions) inline_call(*region);
    state_.answer_in(function());
    function().addFnAttr(passes::kLeanAttribute);
    if (is_direct_) unmark_index_divisions(function(), IndexBits::kAtMost31);
    return std::nullopt;
  }

 private:
  static Function& copy_of(Function& original) {
    ValueToValueMapTy map;
    return *CloneFunction(&original, map);
  }

  bool is_generic() const {
    return setting(environment_, Setting::kMode) == static_cast<int>(KernelMode::kGeneric);
  }

  std::optional<Obstacle> call_regions_directly() {
    enum Argument : uint8_t { kCondition = 2, kThreads = 3, kBody = 5, kVariables = 7 };
    const SmallVector<CallBase*> forks = calls_in(function(), "__kmpc_parallel_60");
    if (forks.empty()) return Obstacle{nullptr, "has no parallel region of its own"};
    for (CallBase* fork : forks) {
      const auto* threads = dyn_cast<ConstantInt>(fork->getArgOperand(kThreads));
      const int64_t bound = setting(environment_, Setting::kMostThreads);
      auto* body = dyn_cast<Function>(fork->getArgOperand(kBody));
      if (!is_constant(fork->getArgOperand(kCondition), 1))
        return Obstacle{fork, "has an if clause"};
      if (body == nullptr || threads == nullptr ||
          !(threads->isNegative() || (bound > 0 && threads->getSExtValue() >= bound &&
                                      is_constant(fork->getArgOperand(fork->arg_size() - 1), 0))))
        return Obstacle{fork, "has a num_threads clause"};
      IRBuilder<> builder(fork);
      Value* number = passes::make_local(builder, builder.getInt32Ty());
      builder.CreateStore(builder.getInt32(0),
                          number);  // The runtime reads no thread's number from its caller.
      SmallVector<Value*> arguments{number, number};
      for (auto [index, parameter] : enumerate(drop_begin(body->args(), 2))) {
        Value* word = builder.CreateLoad(
            builder.getPtrTy(),
            builder.CreateConstGEP1_64(builder.getPtrTy(), fork->getArgOperand(kVariables), index));
        arguments.push_back(builder.CreateBitOrPointerCast(word, parameter.getType()));
      }
      builder.CreateCall(body, arguments)
          ->addFnAttr(Attribute::get(body->getContext(), "gantry-region"));
      fork->eraseFromParent();
    }
    simplify(function(), "sroa,instsimplify");
    for (CallBase* call : calls_in(function())) {
      if (call->hasFnAttr("gantry-region")) kernel_.regions.push_back(call);
    }
    return std::nullopt;
  }

  std::optional<Obstacle> check_calls() {
    for (CallBase* call : calls_in(function())) {
      const StringRef name = passes::callee_name(call);
      if (name == kTeamReduction && kernel_.team_reduction == nullptr) {
        kernel_.team_reduction = call;
        continue;
      }
      if (only_counts(name) || is_contained({"__kmpc_target_init", "__kmpc_target_deinit",
                                             "__kmpc_reduction_get_fixed_buffer"},
                                            name))
        continue;
      if (std::optional<Obstacle> obstacle = state_.obstacle_in(*call)) return obstacle;
      if (!is_contained(kernel_.regions, call) &&
          state_.asks_whether_lean(call->getCalledFunction()))
        return Obstacle{call, "calls " + demangle(name) + " outside its parallel regions"};
    }
    return std::nullopt;
  }

  /// Returns the kernel's memory for reductions.
  Value* drop_set_up() {
    CallBase* start = calls_in(function(), "__kmpc_target_init").front();
    Value* scratch = start->getArgOperand(1);
    start->replaceAllUsesWith(Constant::getAllOnesValue(start->getType()));
    start->eraseFromParent();
    for (const char* name : {"__kmpc_target_deinit", "__kmpc_reduction_get_fixed_buffer"}) {
      for (CallBase* call : calls_in(function(), name)) {
        if (!call->use_empty()) call->replaceAllUsesWith(PoisonValue::get(call->getType()));
        call->eraseFromParent();
      }
    }
    return scratch;
  }

  void start_in_grid(CallBase& start, StringRef what) const {
    IRBuilder<> builder(&start);
    passes::call(
        builder,
        ("__gantry_" + what + "_in_grid_" + passes::callee_name(&start).rsplit('_').second).str(),
        builder.getVoidTy(),
        {start.getArgOperand(3), start.getArgOperand(4), start.getArgOperand(5),
         start.getArgOperand(6), builder.getInt32(is_direct_ ? 1 : 0)});
    start.eraseFromParent();
  }

  std::optional<Obstacle> spread_over_grid() {
    constexpr unsigned kUpper = 5;
    constexpr unsigned kChunk = 8;
    const SmallVector<CallBase*> outer = calls_in(function(), "__kmpc_distribute_static_init");
    if (outer.empty()) return std::nullopt;
    CallBase& region = *kernel_.regions.front();
    if (outer.size() != 1 || kernel_.regions.size() != 1 ||
        !has_schedule(*outer[0], abi::Schedule::kDistributeByDefault) || !can_run_once(region))
      return Obstacle{outer[0], "has a dist_schedule clause"};
    const SmallVector<CallBase*> inner =
        calls_in(*region.getCalledFunction(), "__kmpc_for_static_init");
    if (inner.size() != 1 || !has_schedule(*inner[0], abi::Schedule::kStaticChunked) ||
        !is_constant(inner[0]->getArgOperand(kChunk), 1))
      return Obstacle{&region, "has a schedule clause"};

    const DominatorTree dominators(function());
    const Value* upper = getUnderlyingObject(outer[0]->getArgOperand(kUpper));
    const auto is_by_value = [&](const Instruction& one) {
      const auto* store = dyn_cast<StoreInst>(&one);
      return store == nullptr || getUnderlyingObject(store->getPointerOperand()) != upper ||
             dominators.dominates(outer[0], store) ||
             follows_from_arguments(store->getValueOperand());
    };
    const SmallVector<CallBase*> divisions = index_divisions_in(*region.getCalledFunction());
    could_be_direct_ = kernel_.team_reduction == nullptr && !divisions.empty() &&
                       can_run_once(*divisions[0]) && all_of(instructions(function()), is_by_value);

    run_once(region);
    start_in_grid(*outer[0], "distribute");

    Function& body = copy_of(*region.getCalledFunction());
    if (is_direct_) run_once(*index_divisions_in(body).front());
    start_in_grid(*calls_in(body, "__kmpc_for_static_init").front(), "for");
    region.setCalledFunction(&body);
    inline_call(region);
    kernel_.regions.clear();
    body.eraseFromParent();
    return std::nullopt;
  }

  void reduce_without_state(CallBase& reduction, Value* scratch) const {
    IRBuilder<> builder(&reduction);
    Value* callers = is_generic()
                         ? static_cast<Value*>(builder.getInt32(1))
                         : passes::call(builder, "__kmpc_get_hardware_num_threads_in_block",
                                        builder.getInt32Ty(), {});
    SmallVector<Value*> arguments{
        scratch, builder.getInt32(setting(environment_, Setting::kReductionBytes)), callers};
    // The list, and all its helpers but the one that combines into a slot.
    for (const unsigned index : {4, 5, 6, 7, 9, 10})
      arguments.push_back(reduction.getArgOperand(index));
    CallInst* lean =
        passes::call(builder, "__gantry_reduce_lean_teams", reduction.getType(), arguments);
    reduction.replaceAllUsesWith(lean);
    reduction.eraseFromParent();
    inline_call(*lean);
  }

  GlobalVariable& environment_;
  TeamState& state_;
  bool is_direct_;
  bool could_be_direct_ = false;
  LeanKernel kernel_;
};

/// For `gantry inspect`.
void note_form(Function& kernel, const std::string& form) {
  Module& module = *kernel.getParent();
  Constant* text = ConstantDataArray::getString(module.getContext(), form);
  auto* note =
      new GlobalVariable(module, text->getType(), /*isConstant=*/true, GlobalValue::WeakODRLinkage,
                         text, kernel.getName() + abi::device::kFormSuffix, nullptr,
                         GlobalValue::NotThreadLocal, /*AddressSpace=*/1);
  note->setVisibility(GlobalValue::ProtectedVisibility);
}

std::string describe(const Obstacle& obstacle) {
  std::string text = "general, because it " + obstacle.what;
  if (obstacle.where == nullptr || !obstacle.where->getDebugLoc() ||
      obstacle.where->getDebugLoc().getLine() == 0)
    return text;
  return text + " at " + obstacle.where->getDebugLoc()->getFilename().str() + ":" +
         std::to_string(obstacle.where->getDebugLoc().getLine());
}

void make_lean(Function& kernel, GlobalVariable& environment, TeamState& state) {
  Builder lean(kernel, environment, state, /*is_direct=*/false);
  if (const std::optional<Obstacle> obstacle = lean.build()) {
    note_form(kernel, describe(*obstacle));
    if (setting(environment, Setting::kMode) == static_cast<int>(KernelMode::kGeneric))
      share_statically(kernel);
    return lean.function().eraseFromParent();
  }
  if (lean.could_be_direct()) {
    Builder direct(kernel, environment, state, /*is_direct=*/true);
    direct.build();
    direct.function().setName(kernel.getName() + abi::device::kDirectSuffix);
  }
  note_form(kernel, lean.could_be_direct() ? "lean and direct" : "lean");
  if (setting(environment, Setting::kMode) == static_cast<int>(KernelMode::kGeneric))
    set(environment, Setting::kMode, static_cast<int>(KernelMode::kConverted));
  lean.function().takeName(&kernel);
  kernel.replaceAllUsesWith(&lean.function());
  state.forget(kernel);
  kernel.eraseFromParent();
}

}  // namespace

void lean_kernels(Module& module) {
  TeamState state(module);
  for (CallBase* start : passes::calls_of(module, "__kmpc_target_init")) {
    Function& kernel = *start->getFunction();
    auto* environment = dyn_cast<GlobalVariable>(start->getArgOperand(0)->stripPointerCasts());
    if (environment != nullptr && kernel.hasKernelCallingConv() && !kernel.hasOptNone() &&
        !kernel.hasFnAttribute(passes::kUnoptimisedAttribute))
      make_lean(kernel, *environment, state);
  }
}

}  // namespace gantry::speed
