// An image that the driver has loaded into a context.
#pragma once

#include <deque>
#include <optional>
#include <span>
#include <string>

#include "backends/cuda/context.h"
#include "backends/cuda/needs.h"
#include "backends/gpu/code.h"
#include "backends/gpu/device.h"

namespace gantry::cuda {

/// What a gpu::Function's handle points to.
struct Kernel {
  api::Function function;
  uint32_t shared_bytes;  ///< Static.
};

class Code final : public gpu::Code {
 public:
  Code(gpu::Device& device, Context& context) : device_(device), context_(context) {}
  Code(const Code&) = delete;
  Code& operator=(const Code&) = delete;
  ~Code() override;

  /// `image` is a cubin, or PTX that ends with a null. Also readies its constructors' kernels.
  base::Status load(const void* image, const Needs& needs);

  std::optional<gpu::Function> find_function(const char* name) override;
  std::optional<gpu::Variable> find_variable(const char* name) override;

 private:
  base::Status load_module(const void* image);

  /// Gathers the addresses that the variables `entries` hold, and points `array`_start and _end
  /// at the resulting `table`.
  base::Status make_table(const std::string& array, std::span<const std::string> entries,
                          backend::DeviceAddress& table);
  base::Status find_pointer(const std::string& name, backend::DeviceAddress& address);

  /// Calls the driver, and returns whether `symbol` exists. Any other error is fatal: taking it
  /// for an absence would skip the constructors, say.
  template <class... Parameters>
  bool look_up(const char* symbol, Entry<Parameters...> Driver::* entry,
               Argument<Parameters>... arguments);

  gpu::Device& device_;
  Context& context_;
  api::Module module_ = nullptr;
  std::deque<Kernel> kernels_;
  backend::DeviceAddress constructors_ = 0;
  backend::DeviceAddress destructors_ = 0;
};

}  // namespace gantry::cuda
