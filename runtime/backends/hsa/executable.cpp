#include "backends/hsa/executable.h"

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "abi/images.h"
#include "backends/gpu/jit.h"
#include "backends/hsa/code_object.h"
#include "backends/hsa/packets.h"

namespace gantry::hsa {
namespace {

using base::Status;
using Symbols = std::vector<hsa_executable_symbol_t>;

template <class Value>
using ByName = std::map<std::string, Value, std::less<>>;

hsa_status_t append_symbol(hsa_executable_t /*executable*/, hsa_agent_t /*agent*/,
                           hsa_executable_symbol_t symbol, void* symbols) {
  return append_to<Symbols>(symbol, symbols);
}

Status read_name(hsa_executable_symbol_t symbol, std::string& name) {
  uint32_t length = 0;
  Status status =
      rocr.executable_symbol_get_info(symbol, HSA_EXECUTABLE_SYMBOL_INFO_NAME_LENGTH, &length);
  if (!status.ok()) return status;
  name.resize(length);
  return rocr.executable_symbol_get_info(symbol, HSA_EXECUTABLE_SYMBOL_INFO_NAME, name.data());
}

/// To follow the error with which ROCr has refused `object`.
std::string advice_for(hsa_status_t code, const CodeObject& object) {
  if (code == HSA_STATUS_ERROR_VARIABLE_UNDEFINED && !object.undefined_symbol.empty()) {
    return "; it uses '" + object.undefined_symbol + "', which no device code defines";
  }
  if (code == HSA_STATUS_ERROR_INVALID_CODE_OBJECT && object.version > 5) {
    return "; if ROCr is too old for code object version 6, update it or build with "
           "-mcode-object-version=5";
  }
  return {};
}

/// It reads every symbol when it loads, so that a failing driver is not taken for a missing name.
class Executable final : public gpu::Code {
 public:
  Executable(const Gpu& gpu, const Faults& faults) : gpu_(gpu), faults_(faults) {}
  Executable(const Executable&) = delete;
  Executable& operator=(const Executable&) = delete;

  // The reader must outlive the executable. A failure here only leaks.
  ~Executable() override {
    if (faults_.health() != Faults::Health::kSound) return;  // Its kernels may still be running.
    if (executable_.handle != 0 && !rocr.executable_destroy(executable_).ok()) return;
    if (reader_.handle != 0) rocr.code_object_reader_destroy.unchecked(reader_);
  }

  Status load(backend::Image image) {
    if (abi::describe_image(image).is_ir) {
      Status status = gpu::compile(image, gpu_.target().text(), compiled_);
      if (!status.ok()) return status;
      image = compiled_;
    }
    CodeObject object;
    Status status = read_code_object(image, object);
    if (status.ok()) status = load_and_freeze(image, object);
    if (status.ok()) status = read_symbols();
    if (status.ok()) status = adopt_kernels(std::move(object.metadata.kernels));
    return status;
  }

  std::optional<gpu::Function> find_function(const char* name) override {
    const auto found = kernels_.find(name);
    if (found == kernels_.end()) return std::nullopt;
    LoadedKernel& kernel = found->second;
    return gpu::Function{
        .handle = &kernel,
        .occupancy = occupancy_of(kernel.metadata, gpu_.target().processor, gpu_.compute_unit)};
  }

  std::optional<gpu::Variable> find_variable(const char* name) override {
    const auto found = variables_.find(name);
    return found == variables_.end() ? std::nullopt : std::optional(found->second);
  }

 private:
  Status load_and_freeze(backend::Image image, const CodeObject& object) {
    Status status =
        rocr.code_object_reader_create_from_memory(image.data(), image.size(), &reader_);
    if (!status.ok()) return status;
    status = rocr.executable_create_alt(gpu_.profile, HSA_DEFAULT_FLOAT_ROUNDING_MODE_DEFAULT,
                                        nullptr, &executable_);
    if (!status.ok()) return status;
    const hsa_status_t code = rocr.executable_load_agent_code_object.unchecked(
        executable_, gpu_.agent, reader_, nullptr, nullptr);
    status = status_of(rocr.executable_load_agent_code_object.name, code);
    if (!status.ok()) return Status::error(status.reason() + advice_for(code, object));
    return rocr.executable_freeze(executable_, nullptr);
  }

  Status read_symbols() {
    Symbols symbols;
    Status status =
        rocr.executable_iterate_agent_symbols(executable_, gpu_.agent, append_symbol, &symbols);
    for (size_t i = 0; i < symbols.size() && status.ok(); ++i) status = read_symbol(symbols[i]);
    return status;
  }

  Status read_symbol(hsa_executable_symbol_t symbol) {
    std::string name;
    Status status = read_name(symbol, name);
    const auto ask = [&](hsa_executable_symbol_info_t attribute, auto& value) {
      if (status.ok()) status = rocr.executable_symbol_get_info(symbol, attribute, &value);
    };
    hsa_symbol_kind_t kind{};
    ask(HSA_EXECUTABLE_SYMBOL_INFO_TYPE, kind);
    if (kind == HSA_SYMBOL_KIND_KERNEL) {
      ask(HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT, descriptors_[name]);
    } else if (kind == HSA_SYMBOL_KIND_VARIABLE) {
      uint64_t address = 0;
      uint32_t bytes = 0;
      ask(HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_ADDRESS, address);
      ask(HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_SIZE, bytes);
      variables_[name] = {.address = address, .bytes = bytes};
    }
    return status;
  }

  Status adopt_kernels(std::vector<KernelMetadata> kernels) {
    for (KernelMetadata& kernel : kernels) {
      const auto found = descriptors_.find(kernel.symbol);
      if (found == descriptors_.end()) {
        return Status::error("ROCr has not loaded the kernel '" + kernel.name + "'");
      }
      LoadedKernel& loaded = kernels_[kernel.name];
      loaded = {.metadata = std::move(kernel), .descriptor = found->second};
    }
    return {};
  }

  const Gpu& gpu_;
  const Faults& faults_;
  std::vector<std::byte> compiled_;  ///< What the reader reads, if the image is IR.
  hsa_code_object_reader_t reader_{};
  hsa_executable_t executable_{};
  ByName<uint64_t> descriptors_;
  ByName<LoadedKernel> kernels_;
  ByName<gpu::Variable> variables_;
};

}  // namespace

Status load_executable(const Gpu& gpu, const Faults& faults, backend::Image image,
                       std::unique_ptr<gpu::Code>& code) {
  auto executable = std::make_unique<Executable>(gpu, faults);
  Status status = executable->load(image);
  if (status.ok()) code = std::move(executable);
  return status;
}

}  // namespace gantry::hsa
