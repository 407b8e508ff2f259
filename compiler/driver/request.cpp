#include "compiler/driver/request.h"

#include <algorithm>

namespace gantry::driver {
namespace {

/// The options of Clang and Flang whose value is the next word.
constexpr std::string_view kTakeValue =
    "-o -x -I -J -L -l -D -U -B -T -e -u -z -MF -MJ -MQ -MT -include -include-pch -imacros "
    "-idirafter -iquote -isysroot -isystem -mllvm -mmlir -module-dir -fintrinsic-modules-path "
    "-rpath -target --param --sysroot --serialize-diagnostics -Xassembler -Xclang -Xflang -Xlinker "
    "-Xpreprocessor -Xarch_* -Xcuda-* -Xoffload-* -Xopenmp-target* --config --offload-arch";

/// How the compilers of NVIDIA, Intel, IBM and Cray are asked for OpenMP, and how they and GCC are
/// told about a GPU. These matter only when the devices are replaced.
constexpr std::string_view kForeignOpenMp = "-mp -mp=* -fiopenmp -qopenmp -qsmp=omp -homp";
constexpr std::string_view kForeignGpu =
    "-gpu=* -Minfo* -target=gpu -foffload=* -foffload-options=* -qnextgen -qoffload -qtgtarch=*";

/// The options that concern one vendor's real GPUs only, or those of both.
constexpr std::string_view kForNvidia =
    "--cuda-* --no-cuda-* -Xcuda-* --ptxas-path=* -Xarch_nvptx* -Xarch_sm_* "
    "-Xoffload-linker-nvptx* --libomptarget-nvptx-bc-path=*";
constexpr std::string_view kForAmd =
    "--rocm-* -Xarch_amdgcn* -Xarch_gfx* -Xoffload-linker-amdgcn* -mcode-object-version=* "
    "-mwavefrontsize64 -mcumode -munsafe-fp-atomics";
constexpr std::string_view kForGpus = "-foffload-lto* -fopenmp-target-jit -Xopenmp-target*";

constexpr std::string_view kNameDevices =
    "--offload-arch --offload-arch=* --cuda-gpu-arch=* --no-offload-arch=* -fopenmp-targets=* "
    "--offload-targets=*";

/// The value of `--option=value` or of `--option value`.
std::string value_in(const Argument& argument) {
  if (argument.size() > 1) return argument[1];
  const size_t equals = argument[0].find('=');
  return equals == std::string::npos ? "" : argument[0].substr(equals + 1);
}

bool has_real_gpu(const Devices& devices, Vendor vendor) {
  return std::ranges::any_of(
      devices, [&](const Device& one) { return one.vendor == vendor && !one.is_simulated; });
}

void replace_devices(Request& request, std::string_view replacement) {
  request.devices = parse_devices(replacement, "GANTRY_OFFLOAD_ARCH");
  std::erase_if(request.arguments, [&](const Argument& argument) {
    const std::string& option = argument[0];
    return matches(option, kNameDevices) || matches(option, kForeignGpu) ||
           matches(option, kForGpus) ||
           (matches(option, kForNvidia) && !has_real_gpu(request.devices, Vendor::kNvidia)) ||
           (matches(option, kForAmd) && !has_real_gpu(request.devices, Vendor::kAmd));
  });
}

/// Moves the options that name devices from the request's arguments to its devices.
class DeviceReader {
 public:
  explicit DeviceReader(Request& request) : request_(request) {}

  void read() {
    for (const Argument& argument : request_.arguments) {
      if (!matches(argument[0], "-fopenmp-targets=* --offload-targets=*")) continue;
      for (const std::string& triple : split(value_in(argument), ", ")) {
        const std::optional<Vendor> vendor = vendor_of(triple);
        // The compiler gets such a line as it is, and may know the triple.
        if (!vendor) {
          request_.has_other_devices = true;
          return;
        }
        vendors_.insert(*vendor);
      }
    }
    std::vector<Argument> kept;
    for (Argument& argument : request_.arguments)
      if (!take(argument)) kept.push_back(std::move(argument));
    request_.arguments = std::move(kept);

    // A triple needs no more than that to name the CPU device, or the GPU in this machine.
    for (const Vendor vendor : vendors_) {
      if (!served_.contains(vendor) &&
          std::ranges::count(request_.devices, vendor, &Device::vendor) == 0)
        request_.devices.insert({vendor});
    }
  }

 private:
  /// Returns whether the argument is used up.
  bool take(Argument& argument) {
    const std::string& option = argument[0];
    if (option.starts_with("-Xopenmp-target") && argument.size() > 1)
      return take_forwarded(argument);
    if (option == "--no-offload-arch=all") {
      request_.devices.clear();
    } else if (option.starts_with("--no-offload-arch=")) {
      for (const Device& device : parse_devices(value_in(argument), "--no-offload-arch"))
        request_.devices.erase(device);
    } else if (matches(option, "--offload-arch --offload-arch=* --cuda-gpu-arch=*")) {
      request_.devices.merge(parse_devices(value_in(argument), "--offload-arch"));
    }
    return matches(option, kNameDevices);
  }

  /// For `-Xopenmp-target[=TRIPLE] OPTION`. Unless it names a device, it gets the whole triple,
  /// since the compiler will not be given the user's.
  bool take_forwarded(Argument& argument) {
    std::optional<Vendor> vendor = vendor_of(value_in({argument[0]}));
    if (argument[0] == "-Xopenmp-target" && vendors_.size() == 1) vendor = *vendors_.begin();
    if (vendor != Vendor::kHost && matches(argument[1], "-march=* --offload-arch=*")) {
      for (const Device& device : parse_devices(value_in({argument[1]}), "-Xopenmp-target")) {
        // Here `native` means this vendor's GPU.
        if (device.processor.empty() && device.vendor != Vendor::kHost && device.vendor != vendor)
          continue;
        request_.devices.insert(device);
        // The triple has its device now, even if that is `cpu` or the other vendor's simulator.
        if (vendor) served_.insert(*vendor);
      }
      return true;
    }
    if (vendor) argument[0] = "-Xopenmp-target=" + triple_of(*vendor);
    return false;
  }

  Request& request_;
  std::set<Vendor> vendors_;  ///< Of the triples that the line names.
  std::set<Vendor> served_;   ///< Those for which -Xopenmp-target has named a device.
};

bool uses_openmp(const std::vector<Argument>& arguments) {
  bool is_on = false;
  for (const Argument& argument : arguments) {
    // A configuration file may hold -fopenmp.
    if (matches(argument[0], "-fopenmp -fopenmp=* --config --config=*")) is_on = true;
    if (argument[0] == "-fno-openmp") is_on = false;
  }
  return is_on;
}

}  // namespace

std::vector<Argument> group_arguments(const Words& words) {
  std::vector<Argument> arguments;
  for (auto word = words.begin(); word != words.end(); ++word) {
    if (*word == "--") {
      arguments.emplace_back(word, words.end());
      break;
    }
    arguments.push_back({*word});
    if (word->starts_with('-') && matches(*word, kTakeValue) && word + 1 != words.end())
      arguments.back().push_back(*++word);
  }
  return arguments;
}

bool Request::has(std::string_view patterns) const {
  return std::ranges::any_of(arguments,
                             [&](const Argument& one) { return matches(one[0], patterns); });
}

std::optional<std::string> Request::value_of(std::string_view prefix) const {
  std::optional<std::string> value;
  for (const Argument& argument : arguments)
    if (argument[0].starts_with(prefix)) value = join(argument, "").substr(prefix.size());
  return value;
}

bool Request::precompiles_header() const {
  const std::string output = value_of("-o").value_or("");
  return value_of("-x").value_or("").ends_with("-header") || output.ends_with(".gch") ||
         output.ends_with(".pch");
}

bool Request::links() const {
  return !has("-c -S -E -M -MM -r -fsyntax-only --precompile") && !precompiles_header();
}

Request parse_request(const Words& words, std::string_view replacement) {
  Request request{.arguments = group_arguments(words)};
  request.prints_config = std::erase(request.arguments, Argument{"--print-config"}) > 0;
  for (Argument& argument : request.arguments)
    if (!replacement.empty() && matches(argument[0], kForeignOpenMp)) argument = {"-fopenmp"};
  request.uses_openmp = uses_openmp(request.arguments);

  // CMake's FindOpenMP links with the library in place of -fopenmp, which leaves out device code.
  const auto is_runtime = [](const Argument& argument) {
    return argument[0] == "-lomp" || argument[0].ends_with("/gantry/link/libomp.so");
  };
  if (!request.uses_openmp && std::ranges::any_of(request.arguments, is_runtime)) {
    request.uses_openmp = true;
    request.arguments.insert(request.arguments.begin(), {"-fopenmp"});
  }

  // Clang takes the same options for CUDA and HIP, and those are not ours to change.
  const auto is_cuda_or_hip = [](const Argument& argument) {
    const std::string word = join(argument, "");
    return word.ends_with(".cu") || word.ends_with(".hip") ||
           matches(word, "-xcuda -xhip --hip-link");
  };
  if (!request.uses_openmp && std::ranges::any_of(request.arguments, is_cuda_or_hip))
    return request;

  if (replacement.empty())
    DeviceReader(request).read();
  else
    replace_devices(request, replacement);

  // Build systems probe the compiler with the user's flags but without -fopenmp. The directives are
  // ignored then, and so is their device.
  if (!request.uses_openmp) {
    request.devices.clear();
    std::erase_if(request.arguments,
                  [](const Argument& one) { return one[0].starts_with("-Xopenmp-target"); });
  }
  return request;
}

}  // namespace gantry::driver
