// Turning a GPU image into a shared object for the host.
#include <gnu/lib-names.h>
#include <link.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/TargetParser/Host.h>
#include <llvm/Transforms/IPO/ExpandVariadics.h>

#include <array>

#include "checker/shadow/image.h"
#include "compiler/jit/parts.h"
#include "compiler/jit/targets.h"
#include "compiler/jit/toolchain.h"
#include "compiler/jit/vendors.h"
#include "simulator/engine/hooks.h"
#include "simulator/lowering/passes.h"

namespace gantry::jit {
namespace {

using namespace llvm;

/// Drops what the GPU's optimiser found out about a function that is no longer true of it: ids are
/// now memory, which changes from thread to thread.
template <class FunctionOrCall>
void forget_gpu_facts(FunctionOrCall& subject) {
  for (const Attribute::AttrKind kind :
       {Attribute::Memory, Attribute::Speculatable, Attribute::NoSync, Attribute::NoCallback}) {
    subject.removeFnAttr(kind);
  }
  if (subject.getCallingConv() != CallingConv::Fast) subject.setCallingConv(CallingConv::C);
}

/// A team is one host thread, and any wider scope is the whole process.
void translate_scope(Instruction& instruction) {
  const std::optional<SyncScope::ID> scope = getAtomicSyncScopeID(&instruction);
  if (!scope) return;
  const StringRef name = instruction.getContext().getSyncScopeName(*scope).value_or("");
  const bool is_within_team = name == "block" || name.starts_with("workgroup") ||
                              name.starts_with("wavefront") || name.starts_with("singlethread");
  setAtomicSyncScopeID(&instruction, is_within_team ? SyncScope::SingleThread : SyncScope::System);
}

void translate_functions(Module& module) {
  for (Function& function : module) {
    if (function.isDeclaration()) continue;
    forget_gpu_facts(function);
    function.removeFnAttr("denormal-fp-math");
    function.removeFnAttr("denormal-fp-math-f32");
    for (Instruction& instruction : instructions(function)) {
      translate_scope(instruction);
      auto* call = dyn_cast<CallBase>(&instruction);
      if (call != nullptr && !isa<IntrinsicInst>(call)) forget_gpu_facts(*call);
    }
  }
}

void redirect_driver_calls(Module& module) {
  for (const std::string_view name : kFromNvidiaDriver) {
    Function* function = module.getFunction(name);
    if (function == nullptr || !function->isDeclaration()) continue;
    function->setName(Twine("gantry.driver.") + name);
    function->setLinkage(GlobalValue::ExternalLinkage);
  }
}

void resolve_weak_references(Module& module) {
  for (GlobalValue& value : module.global_values()) {
    if (value.hasExternalWeakLinkage())
      value.replaceAllUsesWith(Constant::getNullValue(value.getType()));
  }
}

void declare_registers(Module& module, const char* name, size_t bytes, bool is_constant) {
  auto* registers =
      module.getOrInsertGlobal(name, ArrayType::get(Type::getInt8Ty(module.getContext()), bytes));
  registers->setThreadLocalMode(GlobalValue::InitialExecTLSModel);
  registers->setAlignment(Align(alignof(void*)));
  registers->setConstant(is_constant);
}

void link_builtins(Module& module, const Machine& host) {
  std::unique_ptr<Module> builtins =
      read_library(beside_tool("sim-builtins.bc"), module.getContext());
  constexpr std::array<std::string_view, 4> kProvided{"gantry.*", "gantry_check_*", "__nv_*",
                                                      "__ocml_*"};
  require_definitions(module, kProvided);
  call_builtins(module, *builtins);
  for (Function& function : *builtins) {
    if (!function.isDeclaration() && function.hasExternalLinkage())
      function.addFnAttr(Attribute::AlwaysInline);
  }
  link_library(module, std::move(builtins));
  host.adopt(module);  // Code is inlined only into code for the same processor.
  host.run(module, "always-inline,globaldce");
  declare_registers(module, "gantry_sim_team", sizeof(sim::TeamRegisters), /*is_constant=*/true);
  declare_registers(module, "gantry_sim_thread", sizeof(sim::ThreadRegisters),
                    /*is_constant=*/false);
}

/// Lets the engine walk a thread's stack, and be sure that an overflow hits the guard.
void make_frames_visible(Module& module) {
  for (Function& function : module) {
    if (function.isDeclaration()) continue;
    function.addFnAttr("frame-pointer", "all");
    function.addFnAttr("disable-tail-calls", "true");
    function.addFnAttr("probe-stack", "inline-asm");
    function.setUWTableKind(UWTableKind::Async);
    // Two traps or barriers that became one would have no line.
    for (Instruction& instruction : instructions(function)) {
      auto* call = dyn_cast<CallBase>(&instruction);
      if (call != nullptr && call->getCalledOperand()->getName().starts_with("gantry_sim_"))
        call->setCannotMerge();
    }
  }
}

/// The engine, the checker, and the libraries that hold the math and what the code generator calls.
std::vector<std::string> link_options() {
  std::vector<std::string> options{"--eh-frame-hdr", "-Bsymbolic", "--as-needed",
                                   beside_tool("libgantry-sim.so")};
  dl_iterate_phdr(
      [](dl_phdr_info* object, size_t /*size*/, void* erased) {
        const StringRef name = StringRef(object->dlpi_name).rsplit('/').second;
        if (is_contained({LIBM_SO, LIBC_SO, LIBGCC_S_SO}, name))
          static_cast<std::vector<std::string>*>(erased)->emplace_back(object->dlpi_name);
        return 0;
      },
      &options);
  // Last, or it would be needed for its `malloc`.
  options.push_back(beside_tool("libgantry-check.so"));
  return options;
}

}  // namespace

std::string compile_for_simulator(Module& image, const std::string& cpu, Instruments instruments) {
  const Machine host(sys::getProcessTriple(), cpu, "");
  const bool is_amd = image.getTargetTriple().isAMDGCN();
  ImagePlan plan{.vendor = is_amd ? sim::Vendor::kAmd : sim::Vendor::kNvidia,
                 .warp_size = warp_size_of(image)};

  // While it is still a GPU's IR.
  ModuleAnalysisManager analyses;
  ExpandVariadicsPass(ExpandVariadicsMode::Lowering).run(image, analyses);
  if (answer_library_questions(image, gpu_of(image)))
    run_passes(image, "function(sccp,simplifycfg)");
  add_constructor_kernels(image, plan.vendor);
  if (!is_amd) redirect_driver_calls(image);
  resolve_weak_references(image);
  if (instruments == Instruments::kCounters) add_counted_twins(image);
  plan.kernels = gather_exports(image);
  run_passes(image, "globaldce");
  measure_stacks(image, plan);
  const bool is_checked = instruments == Instruments::kChecks;
  if (is_checked) add_checks(image, plan.kernels);
  if (instruments == Instruments::kCounters) add_counters(image);
  lower_shared_variables(image, plan.kernels, is_checked ? check::kGapBytes : 0);
  if (is_amd) widen_pointers(image, DataLayout(host.data_layout()));

  host.adopt(image);
  translate_functions(image);
  count_stack_use(image);
  link_builtins(image, host);
  add_polls(image);
  if (is_amd) add_lockstep(image, plan.kernels);
  add_paths(image, plan.vendor);
  prepare_for_debuggers(image);
  export_image(image, plan);
  make_frames_visible(image);

  host.run(image, "verify");
  const auto compile = [&] {
    // Most of what a thread of a short kernel does is the same for its whole team.
    for (const KernelPlan& kernel : plan.kernels) {
      if (kernel.record.may_wait == 0 && !kernel.function->isDeclaration())
        host.unswitch_loops(*kernel.function);
    }
    host.run(image, "default<O2>");
    check_calls(image);
    if (!is_checked) check_accesses(image, plan.vendor);
    return host.emit(image, Machine::Output::kObject);
  };
  return link_shared(compile_in_parts(image, compile), link_options());
}

}  // namespace gantry::jit
