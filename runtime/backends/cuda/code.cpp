#include "backends/cuda/code.h"

#include <algorithm>
#include <array>
#include <vector>

#include "abi/kernel_name.h"
#include "base/diagnostics.h"

namespace gantry::cuda {
namespace {

using backend::DeviceAddress;
using backend::MemoryKind;

/// The size of team for which the driver is asked how many fit on a processor.
constexpr int kUsualThreads = 256;

bool suggests_old_driver(api::Result result) {
  using enum api::Result;
  return result == kInvalidImage || result == kNoBinaryForGpu || result == kInvalidPtx ||
         result == kUnsupportedPtxVersion;
}

}  // namespace

// At exit the driver may have shut down already, and then there is nothing left to unload.
Code::~Code() {
  if (module_ != nullptr) context_.attempt(&Driver::cuModuleUnload, module_);
  if (constructors_ != 0) device_.free(constructors_, MemoryKind::kDevice);
  if (destructors_ != 0) device_.free(destructors_, MemoryKind::kDevice);
}

base::Status Code::load(const void* image, const Needs& needs) {
  base::Status status = load_module(image);
  if (status.ok()) status = make_table("__init_array", needs.constructors, constructors_);
  if (status.ok()) status = make_table("__fini_array", needs.destructors, destructors_);
  return status;
}

base::Status Code::load_module(const void* image) {
  std::array<char, 1024> log{};
  std::array options{api::JitOption::kErrorLogBuffer, api::JitOption::kErrorLogBufferSizeBytes};
  std::array<void*, 2> values{log.data(), reinterpret_cast<void*>(log.size() - 1)};
  api::Module module = nullptr;
  const api::Result result = context_.attempt(&Driver::cuModuleLoadDataEx, &module, image,
                                              options.size(), options.data(), values.data());
  if (result == api::Result::kSuccess) {
    module_ = module;
    return {};
  }
  const Driver& driver = context_.driver();
  std::string reason = driver.status_of(driver.cuModuleLoadDataEx.name, result).reason();
  if (suggests_old_driver(result)) {
    reason += "; the driver is for " + driver.release() + ", so code from a later toolkit needs a";
    reason += " newer driver";
  }
  if (log[0] != '\0') reason += base::format("\n  %s", log.data());
  return base::Status::error(reason);
}

base::Status Code::make_table(const std::string& array, std::span<const std::string> entries,
                              DeviceAddress& table) {
  if (entries.empty()) return {};
  std::vector<DeviceAddress> functions(entries.size());
  for (size_t i = 0; i < entries.size(); ++i) {
    DeviceAddress entry = 0;
    base::Status status = find_pointer(entries[i], entry);
    if (status.ok()) status = device_.read(&functions[i], entry, sizeof entry);
    if (!status.ok()) return status;
  }
  const size_t bytes = functions.size() * sizeof table;
  table = device_.allocate(bytes, sizeof table, MemoryKind::kDevice);
  if (table == 0) return base::Status::error("the device is out of memory");

  const auto set = [&](const std::string& name, DeviceAddress value) {
    DeviceAddress pointer = 0;
    base::Status status = find_pointer(name, pointer);
    return status.ok() ? device_.write(pointer, &value, sizeof value) : std::move(status);
  };
  base::Status status = device_.write(table, functions.data(), bytes);
  if (status.ok()) status = set(array + "_start", table);
  if (status.ok()) status = set(array + "_end", table + bytes);
  return status;
}

base::Status Code::find_pointer(const std::string& name, DeviceAddress& address) {
  const std::optional<gpu::Variable> variable = find_variable(name.c_str());
  if (!variable || variable->bytes != sizeof address) {
    return base::Status::error("it lacks '" + name + "'");
  }
  address = variable->address;
  return {};
}

std::optional<gpu::Function> Code::find_function(const char* name) {
  api::Function function = nullptr;
  if (!look_up(name, &Driver::cuModuleGetFunction, &function, module_,
               abi::name_in_ptx(name).c_str()))
    return {};
  int most_threads = 0;
  int shared_bytes = 0;
  int resident_teams = 0;
  using Attribute = api::FunctionAttribute;
  const bool is_described =
      look_up(name, &Driver::cuFuncGetAttribute, &most_threads, Attribute::kMaxThreadsPerBlock,
              function) &&
      look_up(name, &Driver::cuFuncGetAttribute, &shared_bytes, Attribute::kSharedSizeBytes,
              function) &&
      look_up(name, &Driver::cuOccupancyMaxActiveBlocksPerMultiprocessor, &resident_teams, function,
              std::min(most_threads, kUsualThreads), 0);
  if (!is_described) return {};
  const int resident_threads = resident_teams * std::min(most_threads, kUsualThreads);
  return gpu::Function{.handle = &kernels_.emplace_back(function, shared_bytes),
                       .occupancy = {.warp_size = context_.gpu().warp_size,
                                     .most_threads = static_cast<uint32_t>(most_threads),
                                     .resident_threads = static_cast<uint32_t>(resident_threads)}};
}

std::optional<gpu::Variable> Code::find_variable(const char* name) {
  gpu::Variable variable{};
  if (look_up(name, &Driver::cuModuleGetGlobal, &variable.address, &variable.bytes, module_,
              abi::name_in_ptx(name).c_str())) {
    return variable;
  }
  return {};
}

template <class... Parameters>
bool Code::look_up(const char* symbol, Entry<Parameters...> Driver::* entry,
                   Argument<Parameters>... arguments) {
  const api::Result result = context_.attempt(entry, arguments...);
  if (result == api::Result::kSuccess) return true;
  if (result == api::Result::kNotFound) return false;
  const Driver& driver = context_.driver();
  base::fail("device %d cannot load '%s': %s", device_.number(), symbol,
             driver.status_of((driver.*entry).name, result).reason());
}

}  // namespace gantry::cuda
