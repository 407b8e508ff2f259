#include "compiler/jit/toolchain.h"

#include <llvm-c/Analysis.h>
#include <llvm-c/BitReader.h>
#include <llvm-c/Core.h>
#include <llvm-c/Support.h>
#include <llvm-c/TargetMachine.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/Module.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Support/ErrorHandling.h>
#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstring>
#include <deque>
#include <filesystem>
#include <vector>

#include "abi/llvm_device_runtime.h"
#include "base/subprocess.h"

namespace gantry::jit {
namespace {

/// What the next error from LLVM means.
std::string error_prefix;

void on_diagnostic(LLVMDiagnosticInfoRef diagnostic, void* /*context*/) {
  if (LLVMGetDiagInfoSeverity(diagnostic) == LLVMDSError)
    refuse(error_prefix + LLVMGetDiagInfoDescription(diagnostic));
}

std::string first_line(std::string_view text) {
  return std::string(text.substr(0, text.find('\n')));
}

void start_llvm() {
  llvm::install_fatal_error_handler([](void* /*data*/, const char* reason, bool /*is_crash*/) {
    refuse(error_prefix + first_line(reason));
  });
  // Only unswitch_loops heeds it. The usual 50 is less than a kernel's loop bounds take.
  constexpr std::array kOptions{"gantry-jit", "-unswitch-threshold=500"};
  LLVMParseCommandLineOptions(kOptions.size(), kOptions.data(), "");
  LLVMInitializeAllTargetInfos();
  LLVMInitializeAllTargets();
  LLVMInitializeAllTargetMCs();
  LLVMInitializeAllAsmPrinters();
  LLVMInitializeAllAsmParsers();
}

/// OpenMP's optimiser has had its turn, when the program was linked. Here it would be without the
/// repairs of compiler/passes.
void hide_openmp(llvm::Module& module) {
  llvm::SmallVector<llvm::Module::ModuleFlagEntry> flags;
  module.getModuleFlagsMetadata(flags);
  if (flags.empty()) return;
  module.getModuleFlagsMetadata()->clearOperands();
  for (const auto& [behaviour, key, value] : flags) {
    if (key->getString() != "openmp") module.addModuleFlag(behaviour, key->getString(), value);
  }
}

}  // namespace

void refuse(const std::string& reason) {
  std::fprintf(stderr, "gantry: %s\n", reason.c_str());
  std::_Exit(1);
}

llvm::Module& read_image(std::string_view bitcode) {
  error_prefix = "its IR is damaged, or from a newer Clang: ";
  start_llvm();
  LLVMContextRef context = LLVMContextCreate();
  LLVMContextSetDiagnosticHandler(context, on_diagnostic, nullptr);
  LLVMModuleRef image = nullptr;
  LLVMParseBitcodeInContext2(
      context, LLVMCreateMemoryBufferWithMemoryRangeCopy(bitcode.data(), bitcode.size(), "image"),
      &image);
  if (char* problem = nullptr; LLVMVerifyModule(image, LLVMReturnStatusAction, &problem) != 0)
    refuse(error_prefix + first_line(problem));
  error_prefix = "LLVM cannot compile it: ";

  llvm::Module& module = *llvm::unwrap(image);
  const llvm::Triple& triple = module.getTargetTriple();
  if (triple.getArch() != llvm::Triple::nvptx64 && !triple.isAMDGCN())
    refuse("its IR is for '" + triple.str() + "', which is no NVIDIA or AMD GPU");
  return module;
}

std::unique_ptr<llvm::Module> read_library(const std::string& path, llvm::LLVMContext& context) {
  LLVMMemoryBufferRef bitcode = nullptr;
  if (char* why = nullptr; LLVMCreateMemoryBufferWithContentsOfFile(path.c_str(), &bitcode, &why))
    refuse("cannot read " + path + ": " + why);
  LLVMModuleRef library = nullptr;
  LLVMGetBitcodeModuleInContext2(llvm::wrap(&context), bitcode, &library);
  return std::unique_ptr<llvm::Module>(llvm::unwrap(library));
}

void link_library(llvm::Module& module, std::unique_ptr<llvm::Module> library) {
  library->setTargetTriple(module.getTargetTriple());
  library->setDataLayout(module.getDataLayout());
  const auto internalize = [](llvm::Module& linked, const llvm::StringSet<>& names) {
    for (const auto& name : names) {
      auto* object = llvm::dyn_cast_or_null<llvm::GlobalObject>(linked.getNamedValue(name.first()));
      if (object == nullptr || object->isDeclaration()) continue;
      object->setComdat(nullptr);
      object->setLinkage(llvm::GlobalValue::InternalLinkage);
    }
  };
  llvm::Linker::linkModules(module, std::move(library), llvm::Linker::LinkOnlyNeeded, internalize);
}

void require_definitions(const llvm::Module& module, std::span<const std::string_view> provided) {
  std::string names;
  for (const llvm::GlobalValue& value : module.global_values()) {
    const std::string_view name = value.getName();
    const auto is_provided = [&](std::string_view prefix) {
      return prefix.ends_with('*') ? name.starts_with(prefix.substr(0, prefix.size() - 1))
                                   : name == prefix;
    };
    const bool is_dynamic_shared = value.getAddressSpace() == kSharedSpace;
    if (!value.isDeclaration() || value.use_empty() || name.starts_with("llvm.") ||
        value.hasExternalWeakLinkage() || is_dynamic_shared ||
        std::ranges::any_of(provided, is_provided)) {
      continue;
    }
    names += (names.empty() ? "'" : ", '") + llvm::demangle(name) + "'";
  }
  if (names.empty()) return;
  if (module.getNamedGlobal(abi::llvm_device::kEnvironmentName) != nullptr) {
    refuse("it holds LLVM's device runtime, which lacks " + names +
           ". Rebuild the program with gantry-cc");
  }
  refuse("it uses " + names + ", which no device code defines. A GPU has no C library, and a " +
         "function from another file needs '#pragma omp declare target'");
}

std::string beside_tool(std::string_view name) {
  return std::filesystem::read_symlink("/proc/self/exe").replace_filename(name);
}

int open_memory_file() {
  const int descriptor = memfd_create("gantry-object", 0);
  if (descriptor < 0) refuse(std::string("cannot make a file: ") + std::strerror(errno));
  return descriptor;
}

void write_memory_file(const base::File& file, std::string_view contents) {
  if (!base::write_all(file.descriptor(), std::as_bytes(std::span(contents))))
    refuse(base::describe_file_error(errno));
}

std::string link_shared(std::span<const std::string> objects,
                        std::span<const std::string> options) {
  std::vector<std::string> command{GANTRY_LINKER, "-shared", "--no-undefined", "--threads=1",
                                   "--output=-"};
  std::deque<base::File> files;
  for (const std::string& object : objects) {
    write_memory_file(files.emplace_back(open_memory_file()), object);
    command.push_back("/dev/fd/" + std::to_string(files.back().descriptor()));
  }
  command.insert(command.end(), options.begin(), options.end());
  const base::Finished linker = base::run_program(command, {});
  if (linker.start_error != 0)
    refuse(std::string("cannot run " GANTRY_LINKER ": ") + std::strerror(linker.start_error));
  if (linker.output.empty()) refuse("it does not link: " + first_line(linker.errors));
  return linker.output;
}

void run_passes(llvm::Module& module, const char* passes, LLVMTargetMachineRef machine) {
  hide_openmp(module);
  LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
  if (LLVMErrorRef error = LLVMRunPasses(llvm::wrap(&module), passes, machine, options))
    refuse(error_prefix + LLVMGetErrorMessage(error));
  LLVMDisposePassBuilderOptions(options);
}

Machine::Machine(const std::string& triple, const std::string& cpu, const std::string& features)
    : triple_(triple), cpu_(cpu), features_(features) {
  LLVMTargetRef target = nullptr;
  if (char* why = nullptr; LLVMGetTargetFromTriple(triple.c_str(), &target, &why) != 0) refuse(why);
  machine_ = LLVMCreateTargetMachine(target, triple.c_str(), cpu.c_str(), features.c_str(),
                                     LLVMCodeGenLevelDefault, LLVMRelocPIC, LLVMCodeModelDefault);
}

Machine::~Machine() { LLVMDisposeTargetMachine(machine_); }

std::string Machine::data_layout() const {
  return LLVMCopyStringRepOfTargetData(LLVMCreateTargetDataLayout(machine_));
}

void Machine::adopt(llvm::Module& module) const {
  module.setTargetTriple(llvm::Triple(triple_));
  module.setDataLayout(data_layout());
  for (llvm::Function& function : module) {
    if (function.isIntrinsic()) continue;
    function.removeFnAttr("tune-cpu");
    function.addFnAttr("target-cpu", cpu_);
    function.addFnAttr("target-features", features_);
  }
}

void Machine::unswitch_loops(llvm::Function& function) const {
  LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
  const char* passes =
      "sroa,early-cse<memssa>,instcombine<no-verify-fixpoint>,simplifycfg,"
      "loop-mssa(licm,simple-loop-unswitch<nontrivial>)";
  if (LLVMErrorRef error =
          LLVMRunPassesOnFunction(llvm::wrap(&function), passes, machine_, options))
    refuse(error_prefix + LLVMGetErrorMessage(error));
  LLVMDisposePassBuilderOptions(options);
}

std::string Machine::emit(llvm::Module& module, Output output) const {
  LLVMMemoryBufferRef code = nullptr;
  const LLVMCodeGenFileType type = output == Output::kObject ? LLVMObjectFile : LLVMAssemblyFile;
  if (char* why = nullptr;
      LLVMTargetMachineEmitToMemoryBuffer(machine_, llvm::wrap(&module), type, &why, &code) != 0) {
    refuse(error_prefix + why);
  }
  return {LLVMGetBufferStart(code), LLVMGetBufferSize(code)};
}

}  // namespace gantry::jit
