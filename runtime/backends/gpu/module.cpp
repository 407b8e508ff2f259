#include "backends/gpu/module.h"

#include <cxxabi.h>

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "abi/llvm_device_runtime.h"
#include "backends/batch.h"
#include "backends/gpu/device.h"
#include "base/diagnostics.h"

namespace gantry::gpu {
namespace {

constexpr std::array kConstructors{"nvptx$device$init", "amdgcn.device.init"};
constexpr std::array kDestructors{"nvptx$device$fini", "amdgcn.device.fini"};

constexpr const char* kUnknownRuntime =
    "it holds a device runtime that is neither Gantry's nor that of LLVM 19 to 22; rebuild the "
    "program with gantry-cc";

}  // namespace

Module::Module(Device& device, std::unique_ptr<Code> code, abi::GpuVendor vendor)
    : device_(device),
      code_(std::move(code)),
      vendor_(vendor),
      may_print_(code_->find_variable(abi::device::kPrintsName).has_value()),
      llvms_environment_(code_->find_variable(abi::llvm_device::kEnvironmentName)) {}

Module::~Module() {
  __cxxabiv1::__cxa_finalize(this);  // Runs the destructors, unless `exit` has.
  if (indirect_functions_ != 0) device_.free(indirect_functions_, backend::MemoryKind::kDevice);
  if (llvms_pool_ != 0) device_.free(llvms_pool_, backend::MemoryKind::kDevice);
}

backend::Kernel Module::find_kernel(const char* name) {
  const std::optional<Function> function = code_->find_function(name);
  if (!function) return nullptr;
  Kernel& kernel = kernels_.emplace_back(name, *function, abi::KernelEnvironment{}, may_print_,
                                         llvms_environment_.has_value());
  const std::optional<Variable> environment =
      code_->find_variable((kernel.name + "_kernel_environment").c_str());
  // After release 22 the environment is shorter, and so is what a launch passes.
  if (environment && llvms_environment_ && environment->bytes != sizeof kernel.environment) {
    failure_ = base::Status::error(kUnknownRuntime);
  }
  if (environment && !abi::KernelEnvironment::is_known_size(environment->bytes)) {
    failure_ = base::Status::error(
        "its kernels are described in an unknown layout, perhaps that of a newer Clang");
  }
  if (environment && failure_.ok()) {
    failure_ = device_.read(&kernel.environment, environment->address,
                            std::min(environment->bytes, sizeof kernel.environment));
  }
  if (const std::optional<Function> direct =
          code_->find_function((kernel.name + abi::device::kDirectSuffix).c_str())) {
    Kernel& form = kernels_.emplace_back(kernel);
    form.function = *direct;
    kernel.direct = &form;
  }
  return &kernel;
}

backend::DeviceAddress Module::find_variable(const char* name) {
  const std::optional<Variable> variable = code_->find_variable(name);
  return variable ? variable->address : 0;
}

base::Status Module::start(const backend::Surroundings& surroundings) {
  if (!failure_.ok()) return std::move(failure_);
  base::Status status = start_runtime(surroundings);
  if (status.ok()) status = run_alone(find_either(kConstructors));
  if (!status.ok()) return status;
  // The driver has registered its own handlers by now, so both of these come before them.
  destructors_ = find_either(kDestructors);
  __cxxabiv1::__cxa_atexit([](void* self) { static_cast<Module*>(self)->run_destructors(); }, this,
                           this);
  device_.host().finish_work_at_exit();
  return {};
}

void Module::run_destructors() {
  if (!device_.is_alive()) return;
  if (const base::Status status = run_alone(destructors_); !status.ok()) {
    base::fail("device %d failed in a destructor: %s", device_.number(), status.reason());
  }
}

base::Status Module::start_runtime(const backend::Surroundings& surroundings) {
  const std::optional<Variable> variable = code_->find_variable(abi::device::kStateName);
  if (!variable && llvms_environment_) return start_llvms_runtime(surroundings);
  if (!variable) {
    const auto is_bare = [](const Kernel& kernel) {
      return kernel.environment.mode == abi::KernelMode::kBare;
    };
    const bool is_old = code_->find_variable(abi::llvm_device::kOldEnvironmentName).has_value();
    if (!is_old && std::ranges::all_of(kernels_, is_bare)) return {};
    return base::Status::error(kUnknownRuntime);
  }
  abi::device::State state{};
  base::Status status = device_.read(&state.version, variable->address, sizeof state.version);
  if (!status.ok()) return status;
  if (state.version != abi::device::kVersion || variable->bytes != sizeof state) {
    return base::Status::error("it was linked by a newer version of Gantry");
  }
  status = device_.describe(state);
  if (status.ok()) status = copy_indirect_functions(surroundings.indirect_functions);
  if (!status.ok()) return status;
  state.device_count = surroundings.device_count;
  state.indirect_functions =
      reinterpret_cast<const abi::device::IndirectFunction*>(indirect_functions_);
  state.indirect_function_count = surroundings.indirect_functions.size();
  return device_.write(variable->address, &state, sizeof state);
}

base::Status Module::start_llvms_runtime(const backend::Surroundings& surroundings) {
  namespace llvm = abi::llvm_device;
  if (llvms_environment_->bytes != sizeof(llvm::Environment)) {
    return base::Status::error(kUnknownRuntime);
  }
  if (code_->find_variable(llvm::kClientName)) {
    base::warn(
        "device %d: the code can ask LLVM's host library for input, output and memory, and a "
        "kernel that does will hang; link the program with gantry-cc",
        device_.number());
  }
  if (const auto variable = code_->find_variable(llvm::kPoolName);
      variable && vendor_ == abi::GpuVendor::kAmd) {
    const size_t bytes = base::settings().gpu_heap_size;
    llvms_pool_ =
        device_.allocate(bytes, abi::device::kScratchAlignment, backend::MemoryKind::kDevice);
    if (llvms_pool_ == 0) {
      return base::Status::error(
          "the device has no room for its heap; set GANTRY_GPU_HEAP_SIZE lower");
    }
    const llvm::Pool pool{.address = llvms_pool_, .bytes = bytes};
    if (base::Status status = device_.write(variable->address, &pool, sizeof pool); !status.ok()) {
      return status;
    }
  }
  if (base::Status status = copy_indirect_functions(surroundings.indirect_functions);
      !status.ok()) {
    return status;
  }
  const llvm::Environment environment{
      .device_count = static_cast<uint32_t>(surroundings.device_count),
      .number = static_cast<uint32_t>(device_.number()),
      .ticks_per_second = device_.limits().ticks_per_second,
      .indirect_functions = indirect_functions_,
      .indirect_function_count = surroundings.indirect_functions.size(),
      .processors = device_.limits().processors};
  return device_.write(llvms_environment_->address, &environment, sizeof environment);
}

base::Status Module::copy_indirect_functions(std::span<const backend::IndirectFunction> functions) {
  if (functions.empty()) return {};
  std::vector sorted(functions.begin(), functions.end());
  std::ranges::sort(sorted, {}, &backend::IndirectFunction::on_host);
  indirect_functions_ = device_.allocate(functions.size_bytes(), abi::device::kScratchAlignment,
                                         backend::MemoryKind::kDevice);
  if (indirect_functions_ == 0) return base::Status::error("the device is out of memory");
  return device_.write(indirect_functions_, sorted.data(), functions.size_bytes());
}

Kernel* Module::find_either(std::span<const char* const> names) {
  for (const char* name : names) {
    if (const backend::Kernel kernel = find_kernel(name)) return static_cast<Kernel*>(kernel);
  }
  return nullptr;
}

base::Status Module::run_alone(Kernel* kernel) {
  if (kernel == nullptr) return {};
  return backend::run_launch(device_, {.kernel = kernel,
                                       .environment = backend::EnvironmentParameter::kNone,
                                       .teams = 1,
                                       .threads = 1});
}

}  // namespace gantry::gpu
