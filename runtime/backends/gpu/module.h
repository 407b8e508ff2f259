// A GPU image: its kernels, its device runtime's state, its constructors and destructors.
#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "abi/device_runtime.h"
#include "abi/images.h"
#include "backends/device.h"
#include "backends/gpu/code.h"

namespace gantry::gpu {

class Device;

/// What a backend::Kernel points to. It never changes.
struct Kernel {
  std::string name;
  Function function;
  abi::KernelEnvironment environment;  ///< All zero for a bare kernel.
  bool may_print;
  bool has_llvms_runtime;
  const Kernel* direct = nullptr;  ///< See abi::device::kDirectSuffix.
};

class Module final : public backend::Module {
 public:
  Module(Device& device, std::unique_ptr<Code> code, abi::GpuVendor vendor);
  Module(const Module&) = delete;
  Module& operator=(const Module&) = delete;
  ~Module() override;

  backend::Kernel find_kernel(const char* name) override;
  backend::DeviceAddress find_variable(const char* name) override;
  base::Status start(const backend::Surroundings& surroundings) override;

 private:
  void run_destructors();
  base::Status start_runtime(const backend::Surroundings& surroundings);
  base::Status start_llvms_runtime(const backend::Surroundings& surroundings);
  base::Status copy_indirect_functions(std::span<const backend::IndirectFunction> functions);

  /// The one of `names` that the image has, if any.
  Kernel* find_either(std::span<const char* const> names);
  base::Status run_alone(Kernel* kernel);

  Device& device_;
  std::unique_ptr<Code> code_;
  abi::GpuVendor vendor_;
  bool may_print_;
  std::optional<Variable> llvms_environment_;  ///< If the image holds LLVM's device runtime.
  base::Status failure_;  ///< Met while finding a kernel, and reported by start().
  std::deque<Kernel> kernels_;
  Kernel* destructors_ = nullptr;
  backend::DeviceAddress indirect_functions_ = 0;
  backend::DeviceAddress llvms_pool_ = 0;
};

}  // namespace gantry::gpu
