// Gantry's own declarations of the driver API agree with the toolkit's.
// REQUIRES: cuda-toolkit
// RUN: %cxx -std=c++20 -I%project/runtime -I%project/tests -isystem %{cuda-toolkit}/include \
// RUN:   %s -o %t && %run

// This comes first, because cuda.h defines some of its names as macros.
#include "backends/cuda/api.h"

#if __has_include(<cuda.h>)  // The linter may not have it.
#include <cuda.h>

#include <string_view>
#include <type_traits>

namespace api = gantry::cuda::api;

// The toolkit's type for each of ours.
template <class Ours>
struct Toolkit : std::type_identity<Ours> {};
template <class Ours>
using Theirs = Toolkit<Ours>::type;
template <class Ours>
struct Toolkit<Ours*> : std::type_identity<Theirs<Ours>*> {};
template <class Ours>
struct Toolkit<const Ours> : std::type_identity<const Theirs<Ours>> {};

#define SAME_TYPE(ours, theirs)                  \
  static_assert(sizeof(ours) == sizeof(theirs)); \
  template <>                                    \
  struct Toolkit<ours> : std::type_identity<theirs> {}

SAME_TYPE(api::Context, CUcontext);
SAME_TYPE(api::Module, CUmodule);
SAME_TYPE(api::Function, CUfunction);
SAME_TYPE(api::Stream, CUstream);
SAME_TYPE(api::Event, CUevent);
SAME_TYPE(api::Uuid, CUuuid);
SAME_TYPE(api::Result, CUresult);
SAME_TYPE(api::DeviceAttribute, CUdevice_attribute);
SAME_TYPE(api::FunctionAttribute, CUfunction_attribute);
SAME_TYPE(api::PointerAttribute, CUpointer_attribute);
SAME_TYPE(api::MemoryType, CUmemorytype);
SAME_TYPE(api::JitOption, CUjit_option);
SAME_TYPE(api::Limit, CUlimit);
SAME_TYPE(api::Copy3d, CUDA_MEMCPY3D);

// api::Address is the type of size_t, and CUdeviceptr is the other one of that width.
static_assert(sizeof(api::Address) == sizeof(CUdeviceptr));
template <class Ours, class Their>
constexpr bool kAgree =
    std::is_same_v<Theirs<Ours>, Their> ||
    (std::is_same_v<Ours, api::Address> && std::is_same_v<Their, CUdeviceptr>) ||
    (std::is_same_v<Ours, api::Address*> && std::is_same_v<Their, CUdeviceptr*>);

template <class... Ours, class... Their>
constexpr bool agree(api::Result (*)(Ours...), CUresult (*)(Their...)) {
  return (kAgree<Ours, Their> && ...);
}

// CUDA 12.8 added a second cuEventElapsedTime. Every driver has the first, which takes the same.
constexpr bool is_same_symbol(std::string_view ours, std::string_view theirs) {
  return ours == theirs || (ours == "cuEventElapsedTime" && theirs == "cuEventElapsedTime_v2");
}

#define TEXT(name) #name
#define SAME_FUNCTION(name, suffix, ...)                                            \
  static_assert(agree(static_cast<api::Result (*)(__VA_ARGS__)>(nullptr), ::name)); \
  static_assert(is_same_symbol(#name suffix, TEXT(name)));
#ifndef cuDeviceGetUuid  // Before CUDA 13 the header offers both versions.
#define cuDeviceGetUuid cuDeviceGetUuid_v2
#endif
GANTRY_CUDA_FUNCTIONS(SAME_FUNCTION)

#define SAME_VALUE(ours, theirs) static_assert(static_cast<unsigned>(api::ours) == theirs)
#define SAME_PLACE(ours, theirs) \
  static_assert(offsetof(api::Copy3d, ours) == offsetof(CUDA_MEMCPY3D, theirs))

SAME_VALUE(Result::kSuccess, CUDA_SUCCESS);
SAME_VALUE(Result::kInvalidValue, CUDA_ERROR_INVALID_VALUE);
SAME_VALUE(Result::kOutOfMemory, CUDA_ERROR_OUT_OF_MEMORY);
SAME_VALUE(Result::kDeinitialized, CUDA_ERROR_DEINITIALIZED);
SAME_VALUE(Result::kStubLibrary, CUDA_ERROR_STUB_LIBRARY);
SAME_VALUE(Result::kDeviceUnavailable, CUDA_ERROR_DEVICE_UNAVAILABLE);
SAME_VALUE(Result::kNoDevice, CUDA_ERROR_NO_DEVICE);
SAME_VALUE(Result::kInvalidImage, CUDA_ERROR_INVALID_IMAGE);
SAME_VALUE(Result::kNoBinaryForGpu, CUDA_ERROR_NO_BINARY_FOR_GPU);
SAME_VALUE(Result::kEccUncorrectable, CUDA_ERROR_ECC_UNCORRECTABLE);
SAME_VALUE(Result::kInvalidPtx, CUDA_ERROR_INVALID_PTX);
SAME_VALUE(Result::kNvlinkUncorrectable, CUDA_ERROR_NVLINK_UNCORRECTABLE);
SAME_VALUE(Result::kUnsupportedPtxVersion, CUDA_ERROR_UNSUPPORTED_PTX_VERSION);
#if CUDA_VERSION >= 12080
SAME_VALUE(Result::kContained, CUDA_ERROR_CONTAINED);
#endif
SAME_VALUE(Result::kNotFound, CUDA_ERROR_NOT_FOUND);
SAME_VALUE(Result::kNotReady, CUDA_ERROR_NOT_READY);
SAME_VALUE(Result::kIllegalAddress, CUDA_ERROR_ILLEGAL_ADDRESS);
SAME_VALUE(Result::kLaunchOutOfResources, CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES);
SAME_VALUE(Result::kLaunchTimeout, CUDA_ERROR_LAUNCH_TIMEOUT);
SAME_VALUE(Result::kPeerAccessAlreadyEnabled, CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED);
SAME_VALUE(Result::kContextIsDestroyed, CUDA_ERROR_CONTEXT_IS_DESTROYED);
SAME_VALUE(Result::kAssert, CUDA_ERROR_ASSERT);
SAME_VALUE(Result::kHardwareStackError, CUDA_ERROR_HARDWARE_STACK_ERROR);
SAME_VALUE(Result::kIllegalInstruction, CUDA_ERROR_ILLEGAL_INSTRUCTION);
SAME_VALUE(Result::kMisalignedAddress, CUDA_ERROR_MISALIGNED_ADDRESS);
SAME_VALUE(Result::kInvalidAddressSpace, CUDA_ERROR_INVALID_ADDRESS_SPACE);
SAME_VALUE(Result::kInvalidPc, CUDA_ERROR_INVALID_PC);
SAME_VALUE(Result::kLaunchFailed, CUDA_ERROR_LAUNCH_FAILED);
#if CUDA_VERSION >= 12080
SAME_VALUE(Result::kTensorMemoryLeak, CUDA_ERROR_TENSOR_MEMORY_LEAK);
#endif
SAME_VALUE(Result::kMpsClientTerminated, CUDA_ERROR_MPS_CLIENT_TERMINATED);
SAME_VALUE(Result::kUnknown, CUDA_ERROR_UNKNOWN);
SAME_VALUE(DeviceAttribute::kMaxGridDimX, CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X);
SAME_VALUE(DeviceAttribute::kMaxSharedMemoryPerBlock,
           CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK);
SAME_VALUE(DeviceAttribute::kWarpSize, CU_DEVICE_ATTRIBUTE_WARP_SIZE);
SAME_VALUE(DeviceAttribute::kMaxPitch, CU_DEVICE_ATTRIBUTE_MAX_PITCH);
SAME_VALUE(DeviceAttribute::kMultiprocessorCount, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
SAME_VALUE(DeviceAttribute::kMaxThreadsPerMultiprocessor,
           CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR);
SAME_VALUE(DeviceAttribute::kComputeCapabilityMajor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
SAME_VALUE(DeviceAttribute::kComputeCapabilityMinor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
SAME_VALUE(DeviceAttribute::kPageableMemoryAccess, CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS);
SAME_VALUE(DeviceAttribute::kMaxSharedMemoryPerBlockOptin,
           CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN);
SAME_VALUE(FunctionAttribute::kMaxThreadsPerBlock, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
SAME_VALUE(FunctionAttribute::kSharedSizeBytes, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES);
SAME_VALUE(FunctionAttribute::kMaxDynamicSharedSizeBytes,
           CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES);
SAME_VALUE(PointerAttribute::kMemoryType, CU_POINTER_ATTRIBUTE_MEMORY_TYPE);
SAME_VALUE(PointerAttribute::kRangeStartAddr, CU_POINTER_ATTRIBUTE_RANGE_START_ADDR);
SAME_VALUE(PointerAttribute::kRangeSize, CU_POINTER_ATTRIBUTE_RANGE_SIZE);
SAME_VALUE(MemoryType::kHost, CU_MEMORYTYPE_HOST);
SAME_VALUE(MemoryType::kDevice, CU_MEMORYTYPE_DEVICE);
SAME_VALUE(MemoryType::kUnified, CU_MEMORYTYPE_UNIFIED);
SAME_VALUE(JitOption::kErrorLogBuffer, CU_JIT_ERROR_LOG_BUFFER);
SAME_VALUE(JitOption::kErrorLogBufferSizeBytes, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES);
SAME_VALUE(Limit::kStackSize, CU_LIMIT_STACK_SIZE);

SAME_VALUE(kStreamNonBlocking, CU_STREAM_NON_BLOCKING);
SAME_VALUE(kEventDisableTiming, CU_EVENT_DISABLE_TIMING);
SAME_VALUE(kHostAllocPortable, CU_MEMHOSTALLOC_PORTABLE);
SAME_VALUE(kHostAllocDeviceMap, CU_MEMHOSTALLOC_DEVICEMAP);
SAME_VALUE(kHostRegisterPortable, CU_MEMHOSTREGISTER_PORTABLE);
SAME_VALUE(kHostRegisterDeviceMap, CU_MEMHOSTREGISTER_DEVICEMAP);
SAME_VALUE(kAttachGlobal, CU_MEM_ATTACH_GLOBAL);

SAME_PLACE(source.x_bytes, srcXInBytes);
SAME_PLACE(source.y, srcY);
SAME_PLACE(source.z, srcZ);
SAME_PLACE(source.level, srcLOD);
SAME_PLACE(source.type, srcMemoryType);
SAME_PLACE(source.host, srcHost);
SAME_PLACE(source.address, srcDevice);
SAME_PLACE(source.array, srcArray);
SAME_PLACE(source.reserved, reserved0);
SAME_PLACE(source.pitch, srcPitch);
SAME_PLACE(source.height, srcHeight);
SAME_PLACE(destination.x_bytes, dstXInBytes);
SAME_PLACE(destination.type, dstMemoryType);
SAME_PLACE(destination.address, dstDevice);
SAME_PLACE(destination.pitch, dstPitch);
SAME_PLACE(destination.height, dstHeight);
SAME_PLACE(width_bytes, WidthInBytes);
SAME_PLACE(height, Height);
SAME_PLACE(depth, Depth);

int main() {
  const auto is_key = [](uintptr_t ours, void* theirs) {
    return ours == reinterpret_cast<uintptr_t>(theirs);
  };
  return !is_key(api::kLaunchEnd, CU_LAUNCH_PARAM_END) ||
         !is_key(api::kLaunchBufferPointer, CU_LAUNCH_PARAM_BUFFER_POINTER) ||
         !is_key(api::kLaunchBufferSize, CU_LAUNCH_PARAM_BUFFER_SIZE);
}
#endif
