#include "backends/hsa/rocr.h"

#include <dlfcn.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "backends/library_threads.h"
#include "base/diagnostics.h"

namespace gantry::hsa {
namespace {

using base::Status;

constexpr const char* kLibrary = "libhsa-runtime64.so.1";
constexpr const char* kKernelDriver = "/dev/kfd";

/// Returns the name of a function that the library lacks, if there is one.
const char* bind_functions(void* library) {
  const char* missing = nullptr;
  const auto bind = [&](auto& function) {
    function.unchecked =
        reinterpret_cast<decltype(function.unchecked)>(dlsym(library, function.name));
    if (function.unchecked == nullptr) missing = function.name;
  };
#define GANTRY_BIND(name) bind(rocr.name);
  GANTRY_ROCR_FUNCTIONS(GANTRY_BIND)
#undef GANTRY_BIND
  return missing;
}

/// ROCr gives one code for every reason not to start, so this looks for the usual ones.
Status explain_refusal(const Status& refusal) {
  if (access(kKernelDriver, R_OK | W_OK) == 0) {
    return Status::error(base::format("ROCr does not start: %s", refusal.reason()));
  }
  return Status::error(
      base::format(errno == ENOENT ? "there is no %s, so no AMD GPU or no amdgpu kernel driver (%s)"
                                   : "this user may not open %s; join the group that owns it (%s)",
                   kKernelDriver, refusal.reason()));
}

}  // namespace

// ROCr's text is the name, a colon and a sentence that seldom says more.
std::string name_of(hsa_status_t code) {
  const char* text = nullptr;
  if (rocr.status_string.unchecked(code, &text) != HSA_STATUS_SUCCESS) {
    return base::format("HSA status %#x", static_cast<unsigned>(code));
  }
  return {text, std::strcspn(text, ":")};
}

Status status_of(const char* call, hsa_status_t code) {
  if (code == HSA_STATUS_SUCCESS) return {};
  return Status::error(base::format("%s failed with %s", call, name_of(code).c_str()));
}

Status start_rocr() {
  void* library = dlopen(kLibrary, RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) {
    return Status::error(base::format(
        "AMD's runtime, ROCr, is not installed or not on LD_LIBRARY_PATH (%s)", dlerror()));
  }
  if (const char* missing = bind_functions(library)) {
    return Status::error(base::format("%s is too old: it has no %s", kLibrary, missing));
  }
  const backend::LibraryThreadScope scope;
  const Status status = rocr.init();
  return status.ok() ? Status() : explain_refusal(status);
}

}  // namespace gantry::hsa
