#include "backends/cuda/driver.h"

#include <dlfcn.h>

#include "base/diagnostics.h"

namespace gantry::cuda {
namespace {

std::string release_of(int version) {
  return base::format("CUDA %d.%d", version / 1000, version % 1000 / 10);
}

}  // namespace

base::Status Driver::open() {
  void* library = dlopen(api::kLibrary, RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) {
    return base::Status::error(base::format("the NVIDIA driver is not installed (%s)", dlerror()));
  }
  const char* missing = nullptr;
  const auto find = [&](auto& entry, const char* symbol) {
    entry.address = reinterpret_cast<decltype(entry.address)>(dlsym(library, symbol));
    if (entry.address == nullptr) missing = symbol;
  };
#define GANTRY_FIND(name, suffix, ...) find(name, #name suffix);
  GANTRY_CUDA_FUNCTIONS(GANTRY_FIND)
#undef GANTRY_FIND

  const bool is_known = cuDriverGetVersion.address != nullptr &&
                        cuDriverGetVersion.address(&version) == api::Result::kSuccess;
  if (is_known && version < api::kOldestVersion) {
    return base::Status::error(
        base::format("the NVIDIA driver is too old: it is for %s, and Gantry needs %s or later",
                     release().c_str(), release_of(api::kOldestVersion).c_str()));
  }
  if (missing == nullptr) return {};
  return base::Status::error(
      base::format("the NVIDIA driver is incomplete: %s lacks %s", api::kLibrary, missing));
}

std::string Driver::release() const { return release_of(version); }

base::Status Driver::failure(const char* function, api::Result result) const {
  const char* name = nullptr;
  const char* text = nullptr;
  if (cuGetErrorName.address(result, &name) != api::Result::kSuccess ||
      cuGetErrorString.address(result, &text) != api::Result::kSuccess) {
    return base::Status::error(
        base::format("%s failed with CUDA error %u", function, static_cast<unsigned>(result)));
  }
  return base::Status::error(base::format("%s failed with %s (%s)", function, name, text));
}

}  // namespace gantry::cuda
