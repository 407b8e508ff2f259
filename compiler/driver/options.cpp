#include "compiler/driver/options.h"

#include <algorithm>

namespace gantry::driver {
namespace {

/// Options for the host's code that Clang refuses for a GPU, or that would make GPU code call the
/// host's libraries. gantry.cfg cancels some more, which a link must also see.
constexpr std::string_view kForHostOnly =
    "-fpatchable-function-entry=* -fzero-call-used-regs=* -fxray-* -fsplit-stack -gsplit-dwarf* "
    "-fcoverage-mapping -fcoverage-mcdc";

/// Works out the options for one request.
class Translator {
 public:
  Translator(const Request& request, const Compiler& compiler, const Installation& installed)
      : request_(request), compiler_(compiler), installed_(installed) {}

  Options translate() && {
    refuse_impossible();
    options_.config = installed_.prefix / "etc" / compiler_.toolchain.config;
    // Given a run path, Clang would go on to link after precompiling a header.
    if (request_.precompiles_header()) add({"-c"});
    if (!installed_.conda_sysroot.empty()) suit_conda();
    if (has(Vendor::kHost)) prepare_cpu();
    if (has(Vendor::kNvidia)) prepare_nvidia();
    if (has(Vendor::kAmd)) prepare_amd();
    if (has_gpu() && !compiler_.is_flang()) add({"-foffload-lto"});
    if (is_simulated()) prepare_simulator();
    name_devices();
    if (compiler_.is_flang() && request_.has("-fsanitize=*")) sanitize_fortran();
    for (const Argument& argument : request_.arguments) {
      if (compiler_.is_flang() && argument[0].starts_with("-fsanitize=")) continue;
      if (has_gpu() && !compiler_.is_flang() && matches(argument[0], kForHostOnly))
        options_.given.emplace_back("-Xarch_host");
      append(options_.given, argument);
    }
    return std::move(options_);
  }

 private:
  bool has(Vendor vendor) const {
    return std::ranges::count(request_.devices, vendor, &Device::vendor) > 0;
  }
  bool has_gpu() const { return has(Vendor::kNvidia) || has(Vendor::kAmd); }
  bool is_simulated() const { return std::ranges::any_of(request_.devices, &Device::is_simulated); }
  std::string own_file(const Path& relative) const {
    return installed_.prefix / "lib/gantry" / relative;
  }

  void add(const Words& words) { append(options_.own, words); }
  void add_to_link(Vendor vendor, const std::string& word) {
    add({"-Xoffload-linker-" + triple_of(vendor), word});
  }
  /// For the compiler that runs the device's link.
  void add_to_link_driver(Vendor vendor, const std::string& word) {
    add({"-Xlinker", "--device-compiler=" + triple_of(vendor) + "=" + word});
  }

  void refuse_impossible() const {
    if (is_simulated() && !std::ranges::all_of(request_.devices, &Device::is_simulated)) {
      throw Refusal(
          "--offload-arch: sim and sim-amd combine with no other device, because Clang "
          "then leaves all device code as IR. Build twice.");
    }
    if (!has_gpu()) return;
    if (compiler_.is_flang() && has(Vendor::kHost))
      throw Refusal("--offload-arch: Flang cannot combine cpu with a GPU. Build twice.");
    if (compiler_.toolchain.is_repairable) return;
    const Language& language = compiler_.language;
    throw Refusal(std::string("a GPU needs ") + (compiler_.is_flang() ? "Flang" : "Clang") +
                  " 22, whose faults Gantry repairs, and '" + compiler_.name + "' is " +
                  std::to_string(compiler_.release) +
                  ". It can build for the host and for cpu. Set " + language.variable + "=" +
                  language.usual_compiler + ".");
  }

  /// conda-forge's compilers put their own omp.h and libgomp first, and link against an older C
  /// library than will run.
  void suit_conda() {
    add({"-I" + own_file("headers"), "-Wl,--allow-shlib-undefined", "-Xlinker", "-rpath",
         "-Xlinker", own_file("compat")});
    if (has(Vendor::kHost))
      add_to_link(Vendor::kHost, "--sysroot=" + installed_.conda_sysroot.string());
    // Beside a GPU the CPU's image is bitcode too, and their GNU linker has no plugin for that.
    if (has(Vendor::kHost) && has_gpu()) add_to_link_driver(Vendor::kHost, "-fuse-ld=lld");
  }

  /// Flang has no sanitizers, so the plugin adds their passes, and their libraries are Clang's.
  void sanitize_fortran() {
    options_.sanitizer = *request_.value_of("-fsanitize=");
    if ((options_.sanitizer != "thread" && options_.sanitizer != "address") ||
        !compiler_.toolchain.is_repairable)
      throw Refusal("-fsanitize: Fortran has 'thread' or 'address', with Flang 22.");
    if (has(Vendor::kHost))
      add_to_link_driver(Vendor::kHost, "--ld-path=" + own_file("link-sanitized-image"));
    if (!request_.links() || request_.has("-shared")) return;
    const Path library = installed_.sanitizers / ("libclang_rt." + options_.sanitizer.substr(0, 1) +
                                                  "san" + installed_.sanitizer_suffix);
    add({"-Wl,--whole-archive," + library.string() +
             ",--no-whole-archive,--dynamic-list=" + library.string() + ".syms",
         "-lm", "-lresolv"});
  }

  void prepare_cpu() {
    if (compiler_.toolchain.sanitizes_cpu_image && request_.has("-fsanitize=*"))
      add_to_link_driver(Vendor::kHost, "--ld-path=" + own_file("link-sanitized-image"));
  }

  /// Flang itself links neither the device runtime nor NVIDIA's math.
  void prepare_nvidia() {
    if (!compiler_.is_flang()) return;
    add_to_link_driver(Vendor::kNvidia, "-flto=full");
    add_to_link(Vendor::kNvidia, "-lompdevice");
    if (!is_simulated() && !installed_.libdevice.empty())
      add_to_link(Vendor::kNvidia, installed_.libdevice);
  }

  void prepare_amd() {
    // The configuration file asks for the version before, which has no families of GPUs.
    const auto is_family = [](const Device& one) {
      return one.processor.find("-generic") != std::string::npos;
    };
    if (std::ranges::any_of(request_.devices, is_family)) add({"-mcode-object-version=6"});
    if (is_simulated() || installed_.has_rocm) return;
    // The compiler stops if it finds no ROCm, though only math needs it.
    leave_out_math(Vendor::kAmd);
    if (!installed_.debian_amd_math.empty()) add_to_link(Vendor::kAmd, installed_.debian_amd_math);
  }

  void leave_out_math(Vendor vendor) {
    if (compiler_.is_flang()) {
      add({"-nogpulib"});
      add_to_link(vendor, "-lompdevice");  // Flang would leave that out too.
    } else {
      add({"-Xarch_" + split(triple_of(vendor), "-")[0], "-nogpulib"});
    }
  }

  /// The program gets the vendor's IR, with a mark, and the simulator supplies the math.
  void prepare_simulator() {
    add({"-B" + own_file("stand-ins/simulator")});
    add({"-fpass-plugin=" + own_file("clang-22/host-checks.so"), "-L" + own_file("simulator")});
    if (!compiler_.is_flang()) add({"-idirafter", own_file("simulator/include")});
    add({compiler_.is_flang() ? "-Wl,--embed-bitcode" : "-fopenmp-target-jit"});
    for (const Device& device : request_.devices) {
      leave_out_math(device.vendor);
      add_to_link(device.vendor,
                  own_file("clang-22/" + triple_of(device.vendor) + "/for_simulator.o"));
    }
    if (!has(Vendor::kNvidia)) return;
    // Without CUDA, the compiler would assume a version of PTX that is too old for the processor.
    add_to_link_driver(Vendor::kNvidia, "--cuda-feature=+ptx80");
    if (compiler_.is_flang())
      options_.first_on_path = own_file("flang/toolkit/bin");
    else  // The second keeps variables' debug information in optimised code.
      add({"--cuda-feature=+ptx80", "--cuda-noopt-device-debug"});
  }

  /// The compiler knows the CPU only as a triple, and once given one triple it deduces no others.
  void name_devices() {
    Words triples;
    Words processors;
    for (const Device& device : request_.devices) {
      const std::string triple = triple_of(device.vendor);
      if (std::ranges::count(triples, triple) == 0) triples.push_back(triple);
      if (device.processor.empty()) continue;
      if (has(Vendor::kHost)) processors.push_back("-Xopenmp-target=" + triple);
      processors.push_back("--offload-arch=" + device.processor);
    }
    if (has(Vendor::kHost)) options_.given.push_back("-fopenmp-targets=" + join(triples, ","));
    append(options_.given, processors);
  }

  const Request& request_;
  const Compiler& compiler_;
  const Installation& installed_;
  Options options_;
};

Path if_present(const Path& path) { return is_present(path) ? path : Path(); }

}  // namespace

Installation find_installation(const Path& prefix, const Compiler& compiler,
                               const Request& request) {
  Path cuda = request.value_of("--cuda-path=").value_or(variable("CUDA_HOME"));
  if (cuda.empty()) cuda = "/usr/local/cuda";
  const std::string machine = split(triple_of(Vendor::kHost), "-")[0];
  // Distributions lay out Clang's libraries in one of two ways.
  std::error_code absent;
  const Path runtimes = canonical(compiler.path, absent).parent_path() / "../lib/clang" /
                        std::to_string(compiler.release) / "lib";
  const bool is_by_system = is_present(runtimes / "linux");
  return {
      .prefix = prefix,
      .libdevice = if_present(cuda / "nvvm/libdevice/libdevice.10.bc"),
      .has_rocm = request.has("--rocm-path=* --rocm-device-lib-path=* -nogpulib --no-offloadlib") ||
                  !variable("ROCM_PATH").empty() || !variable("HIP_DEVICE_LIB_PATH").empty() ||
                  is_present("/opt/rocm/amdgcn"),
      .debian_amd_math = if_present("/usr/lib/" + machine + "-linux-gnu/amdgcn/bitcode/ocml.bc"),
      .conda_sysroot =
          if_present(compiler.path.parent_path() / ".." / (machine + "-conda-linux-gnu/sysroot")),
      .sanitizers = runtimes / (is_by_system ? "linux" : machine + "-unknown-linux-gnu"),
      .sanitizer_suffix = is_by_system ? "-" + machine + ".a" : ".a",
  };
}

Options options_for(const Request& request, const Compiler& compiler,
                    const Installation& installed) {
  return Translator(request, compiler, installed).translate();
}

Words command_for(const Compiler& compiler, const Options& options) {
  // Clang 14 and 15 take no "=" after --config.
  Words command{compiler.path, std::string("--driver-mode=") + compiler.language.driver_mode,
                "--config", options.config};
  if (!options.own.empty()) {
    command.emplace_back(compiler.is_flang() ? "-Qunused-arguments"
                                             : "--start-no-unused-arguments");
    append(command, options.own);
    if (!compiler.is_flang()) command.emplace_back("--end-no-unused-arguments");
  }
  append(command, options.given);
  return command;
}

}  // namespace gantry::driver
