#include "kernels.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <map>
#include <set>
#include <tuple>
#include <unordered_map>

#include "abi/device_runtime.h"
#include "names.h"
#include "origins.h"
#include "readers.h"

namespace gantry::inspect {
namespace {

constexpr auto kNowhere = std::string_view::npos;

static_assert(offsetof(abi::KernelEnvironment, reduction_bytes) <= kValueBytes,
              "the readers must keep the mode and the bounds");

Mode current_mode(uint8_t value) {
  switch (static_cast<abi::KernelMode>(value)) {
    case abi::KernelMode::kBare:
      return Mode::kBare;
    case abi::KernelMode::kGeneric:
      return Mode::kGeneric;
    case abi::KernelMode::kSpmd:
    case abi::KernelMode::kSpmdWithoutLoop:
      return Mode::kSpmd;
    case abi::KernelMode::kConverted:
      return Mode::kConverted;
  }
  return Mode::kUnknown;
}

/// What KERNEL_exec_mode meant up to Clang 13.
Mode old_mode(uint8_t value) {
  constexpr std::array kModes = {Mode::kSpmd, Mode::kGeneric, Mode::kConverted};
  return value < kModes.size() ? kModes[value] : Mode::kUnknown;
}

std::optional<uint64_t> if_positive(int32_t bound) {
  return bound > 0 ? std::optional<uint64_t>(bound) : std::nullopt;
}

Warning warn_of(const Globalised& variable) {
  const std::string name = variable.name.empty() ? "a local variable" : "'" + variable.name + "'";
  const std::string size = variable.bytes ? fmt::format(" ({} bytes)", *variable.bytes) : "";
  const char* cost = variable.place == Globalised::Place::kSharedMemory
                         ? "it takes shared memory in each team"
                         : "the runtime allocates it each time";
  return {
      .where = variable.first_use,
      .text = fmt::format("{}{} is globalised: {}", name, size, cost),
      .advice = "if no other thread needs it, keep its address from escaping, or use firstprivate"};
}

std::vector<Warning> warnings_about(const Kernel& kernel) {
  std::vector<Warning> warnings;
  if (kernel.mode == Mode::kGeneric) {
    warnings.push_back(
        {.text = "generic mode: outside parallel regions one thread works and the others wait",
         .advice = "use a combined construct, such as 'target teams distribute parallel for'"});
  }
  std::ranges::transform(kernel.globalised, std::back_inserter(warnings), warn_of);
  return warnings;
}

/// Several functions may use one variable in shared memory. Allocations of which nothing is known
/// cannot be told apart, and inlining repeats those that have a line.
bool is_same(const Globalised& one, const Globalised& other) {
  if (!one.storage.empty() || !other.storage.empty()) return one.storage == other.storage;
  return one.name == other.name && one.bytes == other.bytes && one.first_use == other.first_use &&
         (!one.bytes || !one.first_use.empty());
}

class Finder {
 public:
  Finder(const Code& code, DeviceRuntime runtime, std::span<const std::string> host_locations)
      : code_(code), has_old_modes_(is_before_clang_14(code, runtime)) {
    for (const Symbol& symbol : code.symbols) by_name_[symbol.name] = &symbol;
    for (const std::string& text : code.locations) add_location(*parse_location(text));
    for (const std::string& text : host_locations) add_location(*parse_location(text));
  }

  Kernel describe_kernel(const Symbol& symbol, const std::optional<Region>& region) const {
    Kernel kernel{
        .name = symbol.name, .function = source_name(symbol.name), .resources = symbol.resources};
    if (region) {
      kernel.function = region->function;
      kernel.line = region->line;
    }
    kernel.file = symbol.file.empty() && region ? find_file(kernel) : symbol.file;
    if (!is_for_gpu(code_)) {
      kernel.mode = Mode::kHostThreads;
      return kernel;
    }
    // Only a bare kernel has neither variable.
    if (region) kernel.mode = Mode::kBare;
    read_mode(kernel);
    kernel.form = value_of(kernel.name + abi::device::kFormSuffix);
    read_environment(kernel);
    add_reached(symbol, kernel);
    kernel.warnings = warnings_about(kernel);
    return kernel;
  }

 private:
  void add_location(const Location& location) {
    if (location.line == 0) return;
    locations_by_line_.emplace(location.line, location);
    // Device code names the kernel, or a function that was made from it.
    const size_t suffix = location.function.find("_debug__");
    files_by_function_[location.function.substr(0, suffix)] = location.file;
  }

  std::string find_file(const Kernel& kernel) const {
    if (const auto own = files_by_function_.find(kernel.name); own != files_by_function_.end()) {
      return std::string(own->second);
    }
    // Host code, and older device code, names the function around the region, without parameters.
    std::set<std::string_view> files;
    const auto [first, last] = locations_by_line_.equal_range(*kernel.line);
    for (auto at = first; at != last; ++at) {
      if (kernel.function.find(at->second.function) != kNowhere) files.insert(at->second.file);
    }
    return files.size() == 1 ? std::string(*files.begin()) : "";
  }

  std::string_view value_of(const std::string& name) const {
    const auto found = by_name_.find(name);
    return found == by_name_.end() ? std::string_view() : found->second->value;
  }

  void read_mode(Kernel& kernel) const {
    const std::string_view value = value_of(kernel.name + "_exec_mode");
    if (!value.empty()) kernel.mode = has_old_modes_ ? old_mode(value[0]) : current_mode(value[0]);
  }

  void read_environment(Kernel& kernel) const {
    const std::string_view value = value_of(kernel.name + "_kernel_environment");
    if (value.size() != kValueBytes) return;
    abi::KernelEnvironment environment{};
    std::memcpy(&environment, value.data(), value.size());
    kernel.mode = current_mode(static_cast<uint8_t>(environment.mode));
    kernel.least_threads = if_positive(environment.least_threads);
    kernel.most_teams = if_positive(environment.most_teams);
    if (environment.most_threads > 0) kernel.resources.most_threads = environment.most_threads;
  }

  std::set<const Symbol*> reach_from(const Symbol& start) const {
    std::set<const Symbol*> reached = {&start};
    for (std::vector<const Symbol*> pending = {&start}; !pending.empty();) {
      const Symbol* user = pending.back();
      pending.pop_back();
      for (const size_t index : user->uses) {
        if (reached.insert(&code_.symbols[index]).second) pending.push_back(&code_.symbols[index]);
      }
    }
    return reached;
  }

  void add_reached(const Symbol& start, Kernel& kernel) const {
    uint64_t shared_bytes = 0;
    for (const Symbol* symbol : reach_from(start)) {
      if (symbol->is_in_shared_memory) shared_bytes += symbol->bytes.value_or(0);
      if (symbol->origin == Origin::kDeviceRuntime) continue;
      const bool is_ir = code_.format == Format::kBitcode || code_.format == Format::kIrText;
      for (const Globalised& variable : is_ir ? symbol->globalised : guess_globalised(*symbol)) {
        const auto repeats = [&](const Globalised& known) { return is_same(known, variable); };
        if (std::ranges::none_of(kernel.globalised, repeats)) kernel.globalised.push_back(variable);
      }
    }
    if (!kernel.resources.shared_bytes) kernel.resources.shared_bytes = shared_bytes;
  }

  /// Machine code and PTX show only that there is one.
  std::vector<Globalised> guess_globalised(const Symbol& function) const {
    std::vector<Globalised> variables;
    for (const size_t index : function.uses) {
      const Symbol& used = code_.symbols[index];
      if (allocates_globalised(used.name)) {
        variables.push_back({.place = Globalised::Place::kAllocated});
      } else if (const auto name = holds_globalised(used.name); name && used.is_in_shared_memory) {
        variables.push_back({.place = Globalised::Place::kSharedMemory,
                             .name = *name,
                             .bytes = used.bytes,
                             .storage = used.name});
      }
    }
    return variables;
  }

  const Code& code_;
  bool has_old_modes_;
  std::unordered_map<std::string_view, const Symbol*> by_name_;
  std::unordered_map<std::string_view, std::string_view> files_by_function_;
  std::multimap<uint64_t, Location> locations_by_line_;
};

}  // namespace

std::vector<Kernel> find_kernels(const Code& code, DeviceRuntime runtime,
                                 std::span<const std::string> host_locations) {
  const Finder finder(code, runtime, host_locations);
  std::vector<Kernel> kernels;
  for (const Symbol& symbol : code.symbols) {
    const std::optional<Region> region = parse_kernel_name(symbol.name);
    const bool is_region = region && symbol.is_defined && !symbol.is_local;
    if (is_region || (symbol.kind == Symbol::Kind::kKernel &&
                      !symbol.name.ends_with(abi::device::kDirectSuffix))) {
      kernels.push_back(finder.describe_kernel(symbol, region));
    }
  }
  std::ranges::sort(kernels, {}, [](const Kernel& k) { return std::tie(k.file, k.line, k.name); });
  return kernels;
}

}  // namespace gantry::inspect
