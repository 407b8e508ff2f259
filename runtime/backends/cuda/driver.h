// NVIDIA's driver library, opened when the program runs.
#pragma once

#include <string>
#include <type_traits>

#include "backends/cuda/api.h"
#include "base/status.h"

namespace gantry::cuda {

/// One function of the driver.
template <class... Parameters>
struct Entry {
  const char* name;
  api::Result (*address)(Parameters...) = nullptr;
};

/// Converts an argument to the parameter's type, in place of deducing that from it.
template <class Parameter>
using Argument = std::type_identity_t<Parameter>;

struct Driver {
  /// Opens the library for good and finds every function. A failure's reason can follow "but".
  base::Status open();

  /// Calls a function that needs no context.
  template <class... Parameters>
  base::Status call(const Entry<Parameters...>& entry, Argument<Parameters>... arguments) const {
    return status_of(entry.name, entry.address(arguments...));
  }

  /// Success, or "NAME failed with CUDA_ERROR_... (the driver's text)".
  base::Status status_of(const char* function, api::Result result) const {
    return result == api::Result::kSuccess ? base::Status() : failure(function, result);
  }

  /// Such as "CUDA 13.0".
  std::string release() const;

  int version = 0;

#define GANTRY_DECLARE(name, suffix, ...) Entry<__VA_ARGS__> name{#name};
  GANTRY_CUDA_FUNCTIONS(GANTRY_DECLARE)
#undef GANTRY_DECLARE

 private:
  [[gnu::cold]] base::Status failure(const char* function, api::Result result) const;
};

}  // namespace gantry::cuda
