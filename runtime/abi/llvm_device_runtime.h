// What LLVM's own device runtime expects of the host, in releases 19 to 22.
#pragma once

#include <cstdint>

namespace gantry::abi::llvm_device {

/// The Environment in each image.
inline constexpr const char* kEnvironmentName = "__omp_rtl_device_environment";

/// What releases 14 and 15 have in its place.
inline constexpr const char* kOldEnvironmentName = "omptarget_device_environment";

/// The Pool, which release 19 has. Only AMD's `malloc` uses it.
inline constexpr const char* kPoolName = "__omp_rtl_device_memory_pool";

/// How LLVM's C library for GPUs reaches a server on the host.
inline constexpr const char* kClientName = "__llvm_rpc_client";

struct Environment {
  uint32_t debug_kind;
  uint32_t device_count;
  uint32_t number;
  uint32_t dynamic_shared_bytes;
  uint64_t ticks_per_second;
  uint64_t indirect_functions;  ///< As in device::State.
  uint64_t indirect_function_count;
  uint64_t processors;
};

struct Pool {
  uint64_t address;
  uint64_t bytes;
};

/// What the hidden first argument of a kernel that reduces across teams points to.
struct LaunchEnvironment {
  uint32_t counters[2];  ///< Zero between launches.
  uint64_t records;      ///< As many and as large as the KernelEnvironment says.
};

}  // namespace gantry::abi::llvm_device
