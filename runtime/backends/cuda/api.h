// The part of the CUDA driver API that Gantry uses, declared here so that it builds without CUDA.
// tests/lit/cuda/declarations.cpp compares all of it with cuda.h.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace gantry::cuda::api {

inline constexpr const char* kLibrary = "libcuda.so.1";

/// The first driver that has every function below, as 1000 * major + 10 * minor.
inline constexpr int kOldestVersion = 11040;

using Device = int;
using Address = uintptr_t;
using Context = struct OpaqueContext*;
using Module = struct OpaqueModule*;
using Function = struct OpaqueFunction*;
using Stream = struct OpaqueStream*;
using Event = struct OpaqueEvent*;
using Uuid = std::array<uint8_t, 16>;

enum class Result : uint32_t {
  kSuccess = 0,
  kInvalidValue = 1,
  kOutOfMemory = 2,
  kDeinitialized = 4,
  kStubLibrary = 34,
  kDeviceUnavailable = 46,
  kNoDevice = 100,
  kInvalidImage = 200,
  kNoBinaryForGpu = 209,
  kEccUncorrectable = 214,
  kInvalidPtx = 218,
  kNvlinkUncorrectable = 220,
  kUnsupportedPtxVersion = 222,
  kContained = 226,
  kNotFound = 500,
  kNotReady = 600,
  kIllegalAddress = 700,
  kLaunchOutOfResources = 701,
  kLaunchTimeout = 702,
  kPeerAccessAlreadyEnabled = 704,
  kContextIsDestroyed = 709,
  kAssert = 710,
  kHardwareStackError = 714,
  kIllegalInstruction = 715,
  kMisalignedAddress = 716,
  kInvalidAddressSpace = 717,
  kInvalidPc = 718,
  kLaunchFailed = 719,
  kTensorMemoryLeak = 721,
  kMpsClientTerminated = 810,
  kUnknown = 999,
};

enum class DeviceAttribute : uint32_t {
  kMaxGridDimX = 5,
  kMaxSharedMemoryPerBlock = 8,
  kWarpSize = 10,
  kMaxPitch = 11,
  kMultiprocessorCount = 16,
  kMaxThreadsPerMultiprocessor = 39,
  kComputeCapabilityMajor = 75,
  kComputeCapabilityMinor = 76,
  kPageableMemoryAccess = 88,
  kMaxSharedMemoryPerBlockOptin = 97,
};

enum class FunctionAttribute : uint32_t {
  kMaxThreadsPerBlock = 0,
  kSharedSizeBytes = 1,
  kMaxDynamicSharedSizeBytes = 8,
};

enum class PointerAttribute : uint32_t { kMemoryType = 2, kRangeStartAddr = 11, kRangeSize = 12 };
enum class MemoryType : uint32_t { kNone = 0, kHost = 1, kDevice = 2, kUnified = 4 };
enum class JitOption : uint32_t { kErrorLogBuffer = 5, kErrorLogBufferSizeBytes = 6 };
enum class Limit : uint32_t { kStackSize = 0 };

inline constexpr unsigned kStreamNonBlocking = 1;
inline constexpr unsigned kEventDisableTiming = 2;
inline constexpr unsigned kHostAllocPortable = 1;
inline constexpr unsigned kHostAllocDeviceMap = 2;
inline constexpr unsigned kHostRegisterPortable = 1;
inline constexpr unsigned kHostRegisterDeviceMap = 2;
inline constexpr unsigned kAttachGlobal = 1;

/// The keys in cuLaunchKernel's list `extra`.
inline constexpr uintptr_t kLaunchEnd = 0;
inline constexpr uintptr_t kLaunchBufferPointer = 1;
inline constexpr uintptr_t kLaunchBufferSize = 2;

/// CUDA_MEMCPY3D.
struct Copy3d {
  struct End {
    size_t x_bytes;
    size_t y;
    size_t z;
    size_t level;
    MemoryType type;
    void* host;
    Address address;
    void* array;
    void* reserved;
    size_t pitch;
    size_t height;
  };

  End source;
  End destination;
  size_t width_bytes;
  size_t height;
  size_t depth;
};

// X(name, the suffix of its symbol, its parameters). Each returns a Result.
// clang-format off
#define GANTRY_CUDA_FUNCTIONS(X)                                                                   \
  X(cuGetErrorName, "", api::Result, const char**)                                                 \
  X(cuGetErrorString, "", api::Result, const char**)                                               \
  X(cuDriverGetVersion, "", int*)                                                                  \
  X(cuInit, "", unsigned)                                                                          \
  X(cuDeviceGetCount, "", int*)                                                                    \
  X(cuDeviceGet, "", api::Device*, int)                                                            \
  X(cuDeviceGetName, "", char*, int, api::Device)                                                  \
  X(cuDeviceGetUuid, "_v2", api::Uuid*, api::Device)                                               \
  X(cuDeviceTotalMem, "_v2", size_t*, api::Device)                                                 \
  X(cuDeviceGetAttribute, "", int*, api::DeviceAttribute, api::Device)                             \
  X(cuDeviceCanAccessPeer, "", int*, api::Device, api::Device)                                     \
  X(cuDevicePrimaryCtxRetain, "", api::Context*, api::Device)                                      \
  X(cuCtxPushCurrent, "_v2", api::Context)                                                         \
  X(cuCtxPopCurrent, "_v2", api::Context*)                                                         \
  X(cuCtxGetLimit, "", size_t*, api::Limit)                                                        \
  X(cuCtxSetLimit, "", api::Limit, size_t)                                                         \
  X(cuCtxEnablePeerAccess, "", api::Context, unsigned)                                             \
  X(cuModuleLoadDataEx, "", api::Module*, const void*, unsigned, api::JitOption*, void**)          \
  X(cuModuleUnload, "", api::Module)                                                               \
  X(cuModuleGetFunction, "", api::Function*, api::Module, const char*)                             \
  X(cuModuleGetGlobal, "_v2", api::Address*, size_t*, api::Module, const char*)                    \
  X(cuFuncGetAttribute, "", int*, api::FunctionAttribute, api::Function)                           \
  X(cuFuncSetAttribute, "", api::Function, api::FunctionAttribute, int)                            \
  X(cuOccupancyMaxActiveBlocksPerMultiprocessor, "", int*, api::Function, int, size_t)             \
  X(cuMemAlloc, "_v2", api::Address*, size_t)                                                      \
  X(cuMemAllocManaged, "", api::Address*, size_t, unsigned)                                        \
  X(cuMemHostAlloc, "", void**, size_t, unsigned)                                                  \
  X(cuMemFree, "_v2", api::Address)                                                                \
  X(cuMemFreeHost, "", void*)                                                                      \
  X(cuMemHostRegister, "_v2", void*, size_t, unsigned)                                             \
  X(cuMemHostUnregister, "", void*)                                                                \
  X(cuMemHostGetDevicePointer, "_v2", api::Address*, void*, unsigned)                              \
  X(cuPointerGetAttributes, "", unsigned, api::PointerAttribute*, void**, api::Address)            \
  X(cuMemcpyAsync, "", api::Address, api::Address, size_t, api::Stream)                            \
  X(cuMemcpy3DAsync, "_v2", const api::Copy3d*, api::Stream)                                       \
  X(cuMemsetD8Async, "", api::Address, unsigned char, size_t, api::Stream)                         \
  X(cuLaunchKernel, "", api::Function, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, \
    unsigned, api::Stream, void**, void**)                                                         \
  X(cuStreamCreate, "", api::Stream*, unsigned)                                                    \
  X(cuStreamSynchronize, "", api::Stream)                                                          \
  X(cuStreamWaitEvent, "", api::Stream, api::Event, unsigned)                                      \
  X(cuEventCreate, "", api::Event*, unsigned)                                                      \
  X(cuEventRecord, "", api::Event, api::Stream)                                                    \
  X(cuEventQuery, "", api::Event)                                                                  \
  X(cuEventSynchronize, "", api::Event)                                                            \
  X(cuEventElapsedTime, "", float*, api::Event, api::Event)
// clang-format on

}  // namespace gantry::cuda::api
