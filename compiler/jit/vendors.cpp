// The vendors' own targets and libraries.
#include "compiler/jit/vendors.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/TargetParser/TargetParser.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <filesystem>
#include <optional>
#include <vector>

#include "compiler/jit/targets.h"
#include "compiler/jit/toolchain.h"
#include "compiler/passes/stack_needs.h"

namespace gantry::jit {
namespace {

using namespace llvm;

/// An attribute that all of an image's functions agree on. Kernels are asked first, because the
/// device runtime and the libraries are compiled for no GPU in particular.
StringRef attribute_of(const Module& image, StringRef name) {
  StringRef value;
  for (const Function& function : image) {
    if (!function.hasFnAttribute(name) || function.isDeclaration()) continue;
    value = function.getFnAttribute(name).getValueAsString();
    if (function.hasKernelCallingConv()) break;
  }
  return value;
}

/// The number after `prefix` in `text`; 0 if there is none.
unsigned number_after(StringRef text, StringRef prefix) {
  unsigned number = 0;
  text.split(prefix).second.consumeInteger(10, number);
  return number;
}

bool has_wave_32(StringRef gpu) {
  return (AMDGPU::getArchAttrAMDGCN(AMDGPU::parseArchAMDGCN(gpu)) & AMDGPU::FEATURE_WAVE32) != 0;
}

bool answer_reflection(Module& image, StringRef gpu) {
  bool has_answered = false;
  for (const char* name : {"__nvvm_reflect", "llvm.nvvm.reflect"}) {
    Function* reflect = image.getFunction(name);
    if (reflect == nullptr) continue;
    for (User* user : make_early_inc_range(reflect->users())) {
      auto* call = cast<CallInst>(user);
      const auto* text = dyn_cast<GlobalVariable>(call->getArgOperand(0)->stripPointerCasts());
      if (text == nullptr || !text->hasInitializer()) refuse("it asks __nvvm_reflect at run time");
      const auto* letters = dyn_cast<ConstantDataArray>(text->getInitializer());
      const unsigned answer =
          StringSwitch<unsigned>(letters != nullptr ? letters->getAsCString() : "")
              .Case("__CUDA_ARCH", 10 * number_after(gpu, "sm_"))
              .Case("__CUDA_PREC_SQRT", 1)
              .Default(0);
      call->replaceAllUsesWith(ConstantInt::get(call->getType(), answer));
      call->eraseFromParent();
      has_answered = true;
    }
  }
  return has_answered;
}

bool define_control_constants(Module& image, StringRef gpu) {
  const AMDGPU::IsaVersion isa = AMDGPU::getIsaVersion(gpu);
  const auto* version =
      mdconst::extract_or_null<ConstantInt>(image.getModuleFlag("amdhsa_code_object_version"));
  bool has_defined = false;
  for (GlobalVariable& variable : image.globals()) {
    const auto value =
        StringSwitch<std::optional<uint64_t>>(variable.getName())
            .Case("__oclc_ABI_version", version != nullptr ? version->getZExtValue() : 600)
            .Case("__oclc_ISA_version", 1000 * isa.Major + 100 * isa.Minor + isa.Stepping)
            .Case("__oclc_wavefrontsize64", warp_size_of(image) == 64 ? 1 : 0)
            .Case("__oclc_correctly_rounded_sqrt32", 1)
            .Cases({"__oclc_daz_opt", "__oclc_finite_only_opt", "__oclc_unsafe_math_opt"}, 0)
            .Default(std::nullopt);
    if (!value || !variable.isDeclaration()) continue;
    variable.setInitializer(ConstantInt::get(variable.getValueType(), *value));
    variable.setConstant(true);
    variable.setLinkage(GlobalValue::InternalLinkage);
    has_defined = true;
  }
  return has_defined;
}

/// Where a vendor's bitcode libraries may be.
struct Library {
  const char* prefix;  ///< Of its functions.
  const char* file;
  const char* variable;  ///< Names the toolkit's root, and then no other place is tried.
  const char* within_root;
  std::array<const char*, 2> usual_places;
};

constexpr Library kLibdevice{"__nv_",
                             "libdevice.10.bc",
                             "CUDA_HOME",
                             "nvvm/libdevice",
                             {"/usr/local/cuda/nvvm/libdevice", "/usr/lib/cuda/nvvm/libdevice"}};

constexpr Library rocm_library(const char* prefix, const char* file) {
  return {prefix,
          file,
          "ROCM_PATH",
          "amdgcn/bitcode",
          {"/opt/rocm/amdgcn/bitcode", "/usr/lib/" GANTRY_MULTIARCH "/amdgcn/bitcode"}};
}

/// Returns whether `image` needed it.
bool link_if_needed(Module& image, const Library& library) {
  const auto needed = find_if(image, [&](const Function& function) {
    return function.isDeclaration() && !function.use_empty() &&
           function.getName().starts_with(library.prefix);
  });
  if (needed == image.end()) return false;
  std::vector<std::filesystem::path> places(library.usual_places.begin(),
                                            library.usual_places.end());
  if (const char* root = std::getenv(library.variable); root != nullptr && *root != '\0')
    places = {std::filesystem::path(root) / library.within_root};
  for (const std::filesystem::path& place : places) {
    if (std::error_code error; !exists(place / library.file, error)) continue;
    link_library(image, read_library(place / library.file, image.getContext()));
    return true;
  }
  refuse("it uses '" + needed->getName().str() + "', and " + library.file + " is not in " +
         places.front().string() + ". Install it, or set " + library.variable);
}

std::string finish(Module& image, const Machine& machine, const std::string& gpu, bool has_grown,
                   std::span<const std::string_view> provided, Machine::Output output) {
  has_grown |= answer_library_questions(image, gpu);
  machine.adopt(image);
  // The image is optimised already, so only new code is worth the time.
  machine.run(image, has_grown ? "default<O2>" : "globaldce");
  require_definitions(image, provided);
  if (image.getTargetTriple().isNVPTX()) passes::state_stack_needs(image);
  return machine.emit(image, output);
}

}  // namespace

std::string gpu_of(const Module& image) { return attribute_of(image, "target-cpu").str(); }

uint32_t warp_size_of(const Module& image) {
  if (!image.getTargetTriple().isAMDGCN()) return 32;
  if (attribute_of(image, "target-features").contains("+wavefrontsize64")) return 64;
  return has_wave_32(gpu_of(image)) ? 32 : 64;
}

bool answer_library_questions(Module& image, const std::string& gpu) {
  return image.getTargetTriple().isAMDGCN() ? define_control_constants(image, gpu)
                                            : answer_reflection(image, gpu);
}

std::string compile_for_nvidia(Module& image, const std::string& gpu) {
  if (image.getTargetTriple().isAMDGCN()) refuse("its IR is for an AMD GPU, not for " + gpu);

  // The driver compiles PTX for any later GPU, so the newest one that is known here will do. Each
  // comes with the first version of PTX that has it: a later one would need a later driver.
  constexpr std::array<std::pair<unsigned, unsigned>, 12> kPtxForGpu{{{70, 63},
                                                                      {72, 63},
                                                                      {75, 63},
                                                                      {80, 70},
                                                                      {86, 71},
                                                                      {87, 74},
                                                                      {89, 78},
                                                                      {90, 78},
                                                                      {100, 86},
                                                                      {103, 88},
                                                                      {120, 87},
                                                                      {121, 88}}};
  const unsigned wanted = number_after(gpu, "sm_");
  if (wanted < kPtxForGpu.front().first) refuse("'" + gpu + "' is older than sm_70, or is no GPU");
  const auto [known, least_ptx] = *std::prev(
      std::ranges::upper_bound(kPtxForGpu, wanted, {}, [](auto row) { return row.first; }));
  const unsigned ptx =
      std::max(least_ptx, number_after(attribute_of(image, "target-features"), "+ptx"));

  // NVIDIA's compiler does not optimise code that has more than bare lines, as a simulator's has.
  const auto is_in_the_way = [](const DICompileUnit* unit) {
    return unit->isOptimized() && unit->getEmissionKind() != DICompileUnit::DebugDirectivesOnly;
  };
  if (any_of(image.debug_compile_units(), is_in_the_way)) StripDebugInfo(image);

  const std::string cpu = "sm_" + std::to_string(known);
  const Machine machine(image.getTargetTriple().str(), cpu, "+ptx" + std::to_string(ptx));
  return finish(image, machine, cpu, link_if_needed(image, kLibdevice), kFromNvidiaDriver,
                Machine::Output::kAssembly);
}

std::string compile_for_amd(Module& image, const std::string& target) {
  if (!image.getTargetTriple().isAMDGCN()) refuse("its IR is for an NVIDIA GPU, not for " + target);
  const auto [name, settings] = StringRef(target).split(':');
  const std::string gpu = name.str();
  if (AMDGPU::parseArchAMDGCN(gpu) == AMDGPU::GK_NONE)
    refuse("LLVM " LLVM_VERSION_STRING " does not know the GPU '" + gpu + "'");

  // The optimiser has built the image's wave size into it.
  const uint32_t wave = warp_size_of(image);
  if (wave == 32 && !has_wave_32(gpu)) {
    refuse("it was built for " + gpu_of(image) + " with waves of 32 lanes, which " + gpu +
           " lacks. Rebuild it with --offload-arch=" + gpu);
  }
  std::string features = "+wavefrontsize" + std::to_string(wave);
  for (const StringRef setting : split(settings, ':')) {
    if (setting.empty()) continue;
    if (!is_contained({"xnack+", "xnack-", "sramecc+", "sramecc-"}, setting))
      refuse("'" + setting.str() + "' is no feature of an AMD GPU");
    features += "," + setting.take_back().str() + setting.drop_back().str();
  }

  const Machine machine(image.getTargetTriple().str(), gpu, features);
  bool has_grown = link_if_needed(image, rocm_library("__ocml_", "ocml.bc"));
  has_grown |= link_if_needed(image, rocm_library("__ockl_", "ockl.bc"));
  machine.adopt(image);  // The libraries' questions are about this GPU.
  return link_shared(
      std::array{finish(image, machine, gpu, has_grown, {}, Machine::Output::kObject)}, {});
}

}  // namespace gantry::jit
