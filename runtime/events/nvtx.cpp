// NVTX has no library to link. Each user loads the profiler's, and hands it a table to fill with
// functions. tests/lit/cuda/nvtx.c holds this file to NVIDIA's header.
#include "events/nvtx.h"

#include <dlfcn.h>

#include <array>
#include <cstdlib>
#include <string>

#include "base/diagnostics.h"
#include "events/device_events.h"

namespace gantry::events {
namespace {

using Function = void (*)();

/// Places in the table of the core module, which starts at 1 and ends with a null.
enum Callback : uint8_t {
  kRangeStart = 5,
  kRangeEnd = 7,
  kRangePush = 9,
  kRangePop = 11,
  kCount = 16
};

/// The modules after the core's. Their tables are filled and never used, but a profiler may insist.
constexpr int kModules = 6;
constexpr int kCoreModule = 1;

constinit std::array<std::array<Function, kCount + 1>, kModules + 1> functions{};
constinit std::array<std::array<Function*, kCount + 1>, kModules + 1> tables{};

int get_module_table(int module, Function*** table, unsigned* size) {
  if (module < kCoreModule || module > kModules) return 0;
  for (int i = 1; i < kCount; ++i) tables[module][i] = &functions[module][i];
  if (table != nullptr) *table = tables[module].data();
  if (size != nullptr) *size = kCount;
  return 1;
}

const void* get_export_table(uint32_t id) {
  enum : uint8_t { kCallbacksId = 1, kVersionId = 3 };
  static constexpr struct {
    size_t bytes = 2 * sizeof(void*);
    decltype(&get_module_table) get = get_module_table;
  } kCallbacks;
  static constexpr struct {
    size_t bytes = 3 * sizeof(void*);
    uint32_t version = 3;
    uint32_t reserved = 0;
    void (*set_profilers_version)(uint32_t) = [](uint32_t) {};
  } kVersion;
  if (id == kCallbacksId) return &kCallbacks;
  return id == kVersionId ? &kVersion : nullptr;
}

template <class Result, class... Arguments>
Result call(Callback which, Arguments... arguments) {
  const Function function = functions[kCoreModule][which];
  if (function == nullptr) return Result();
  return reinterpret_cast<Result (*)(Arguments...)>(function)(arguments...);
}

std::string label_of(const Target& target) {
  constexpr std::array kNames{"omp target", "omp target enter data", "omp target exit data",
                              "omp target update", "omp memory routine"};
  const std::string line = abi::source_line(target.where);
  const std::string name = kNames[static_cast<size_t>(target.kind)];
  if (!line.empty()) return name + " " + line;
  return target.kernel != nullptr ? name + " " + target.kernel : name;
}

class Ranges final : public DeviceListener {
  // Profilers tie the driver's calls to pushed ranges, but those must end on their own thread.
  void on(Moment moment, Target& target) override {
    if (moment == Moment::kEnd && target.is_deferred) {
      call<void>(kRangeEnd, target.nvtx_range);
    } else if (moment == Moment::kEnd) {
      call<int>(kRangePop);
    } else if (target.is_deferred) {
      target.nvtx_range = call<uint64_t>(kRangeStart, label_of(target).c_str());
    } else {
      call<int>(kRangePush, label_of(target).c_str());
    }
  }
};

constinit Ranges ranges;

}  // namespace

void start_nvtx() {
  const char* path = secure_getenv("NVTX_INJECTION64_PATH");
  if (path == nullptr || *path == '\0') return;
  void* library = dlopen(path, RTLD_LAZY);
  void* entry = library != nullptr ? dlsym(library, "InitializeInjectionNvtx2") : nullptr;
  if (entry == nullptr) return base::warn("NVTX_INJECTION64_PATH: %s", dlerror());
  if (reinterpret_cast<int (*)(decltype(&get_export_table))>(entry)(get_export_table) != 0)
    add_device_listener(ranges);
}

}  // namespace gantry::events
