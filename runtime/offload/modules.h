// The programs that are loaded on one device, and their kernels.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "backends/device.h"
#include "base/lock.h"
#include "base/status.h"
#include "base/wait.h"
#include "offload/image_choice.h"
#include "offload/plan.h"
#include "offload/program.h"
#include "offload/static_objects.h"

namespace gantry::offload {

struct KernelRecord {
  backend::Kernel kernel = nullptr;  ///< Null if the device cannot run the region.
  const char* name = nullptr;
  abi::EnvironmentParameter environment = abi::EnvironmentParameter::kNone;
};

class Modules {
 public:
  /// `device` is number `index` of `owner`.
  Modules(NamedBackend owner, int index, backend::Device& device, int number, DataEnvironment& data)
      : owner_(owner), index_(index), device_(device), number_(number), data_(data) {}

  /// Loads whatever has been registered since the last call. It comes before any mapping, because
  /// it maps the declare target variables.
  void load_new_programs(int device_count) {
    if (loaded_generation_.load() != registry::generation()) [[unlikely]] {
      load_new_programs_slowly(device_count);
    }
  }

  /// `region` is the address by which host code names a target region.
  KernelRecord find_kernel(const void* region);

  /// Whether loading has been tried and has never worked.
  bool has_only_failures() const { return outcome_.load() == Outcome::kOnlyFailures; }

  /// Why find_kernel() found nothing. A null `region` stands for any.
  std::string why_no_kernel(const void* region);

  void unload(const Program& program);

  base::Lock& lock() { return lock_; }

 private:
  enum class Outcome : uint8_t { kUntried, kOnlyFailures, kSomeCode };

  /// What listeners are told of a module.
  struct Installed {
    uint64_t id = 0;  ///< 0 if there is none.
    backend::Image image;
    std::vector<uintptr_t> addresses;  ///< Of the program's symbols; 0 where another's stands.
  };

  struct Loaded : Installed {
    std::shared_ptr<Program> program;
    std::unique_ptr<backend::Module> module;  ///< Null if loading failed.
    std::unique_ptr<StaticObjects> objects;   ///< Ends before the module does.
    std::string failure;
  };

  void load_new_programs_slowly(int device_count);
  bool has(const Program& program);
  Loaded load(const std::shared_ptr<Program>& program, int device_count);
  base::Status resolve(Loaded& loaded);
  base::Status start(Loaded& loaded, int device_count);
  base::Status copy_pointer(uintptr_t destination, uintptr_t source,
                            backend::Copy::Direction direction);
  void share_first_copy(Loaded& loaded, const abi::Symbol& variable);
  Installed install(Loaded& loaded);
  void report_start(const Loaded& first);
  void report_load(const Program& program, const Installed& installed) const;

  NamedBackend owner_;
  int index_;
  backend::Device& device_;
  int number_;
  DataEnvironment& data_;

  std::atomic<uint64_t> loaded_generation_ = 0;
  std::atomic<bool> is_loading_ = false;
  std::atomic<bool> has_reported_start_ = false;
  std::atomic<Outcome> outcome_ = Outcome::kUntried;
  base::Lock lock_;  ///< Never held while loading or unloading.
  std::vector<Loaded> loaded_;
  std::unordered_map<const void*, KernelRecord> kernels_;
  base::Bell loading_ended_;
};

}  // namespace gantry::offload
