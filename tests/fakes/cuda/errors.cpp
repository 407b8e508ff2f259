// The names and texts of errors.
#include <algorithm>
#include <array>

#include "fakes/cuda/world.h"

namespace gantry::cuda {
namespace {

struct Error {
  CUresult result;
  const char* name;
  const char* text;
};

constexpr std::array kErrors{
    Error{CUDA_ERROR_INVALID_VALUE, "CUDA_ERROR_INVALID_VALUE", "a bad argument"},
    Error{CUDA_ERROR_OUT_OF_MEMORY, "CUDA_ERROR_OUT_OF_MEMORY", "no memory is left"},
    Error{CUDA_ERROR_DEINITIALIZED, "CUDA_ERROR_DEINITIALIZED", "the driver has shut down"},
    Error{CUDA_ERROR_DEVICE_UNAVAILABLE, "CUDA_ERROR_DEVICE_UNAVAILABLE", "the GPU is taken"},
    Error{CUDA_ERROR_NO_DEVICE, "CUDA_ERROR_NO_DEVICE", "there is no GPU"},
    Error{CUDA_ERROR_INVALID_IMAGE, "CUDA_ERROR_INVALID_IMAGE", "a bad image"},
    Error{CUDA_ERROR_ECC_UNCORRECTABLE, "CUDA_ERROR_ECC_UNCORRECTABLE", "memory is corrupt"},
    Error{CUDA_ERROR_INVALID_PTX, "CUDA_ERROR_INVALID_PTX", "the PTX does not compile"},
    Error{CUDA_ERROR_UNSUPPORTED_PTX_VERSION, "CUDA_ERROR_UNSUPPORTED_PTX_VERSION", "too new PTX"},
    Error{CUDA_ERROR_NOT_FOUND, "CUDA_ERROR_NOT_FOUND", "no such symbol"},
    Error{CUDA_ERROR_ILLEGAL_ADDRESS, "CUDA_ERROR_ILLEGAL_ADDRESS", "a kernel used a bad address"},
    Error{CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES, "CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES",
          "too big a launch"},
    Error{CUDA_ERROR_LAUNCH_FAILED, "CUDA_ERROR_LAUNCH_FAILED", "a kernel stopped"},
    Error{CUDA_ERROR_UNKNOWN, "CUDA_ERROR_UNKNOWN", "something went wrong"},
};

CUresult look_up(CUresult result, const char* Error::* field, const char** answer) {
  const auto* found = std::ranges::find(kErrors, result, &Error::result);
  *answer = found == kErrors.end() ? nullptr : found->*field;
  return *answer == nullptr ? CUDA_ERROR_INVALID_VALUE : CUDA_SUCCESS;
}

}  // namespace

extern "C" CUresult cuGetErrorName(CUresult result, const char** name) {
  return without_driver(__func__, [&] { return look_up(result, &Error::name, name); });
}

extern "C" CUresult cuGetErrorString(CUresult result, const char** text) {
  return without_driver(__func__, [&] { return look_up(result, &Error::text, text); });
}

}  // namespace gantry::cuda
