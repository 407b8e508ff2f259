// Which devices there are, and which one a construct or a routine means.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "abi/offload.h"
#include "backends/device.h"
#include "base/function_ref.h"
#include "base/settings.h"
#include "offload/device.h"

namespace gantry::offload {

inline constexpr int kInitialDevice = -1;  ///< omp_initial_device
inline constexpr int kInvalidDevice = -2;  ///< omp_invalid_device

/// Makes a backend available under its name in GANTRY_DEVICES. Called before any program registers.
void add_backend(const char* name, backend::Backend& backend);

/// GANTRY_DEVICES, or its default and then the simulator, for programs that were built for it.
std::vector<base::DeviceRequest> requested_devices();

/// Null if there is no such backend.
backend::Backend* find_backend(std::string_view name);

/// A backend's devices appear when a program has code for them, and keep their numbers for good.
/// The count is also the host's number.
int device_count();

/// What device_count() last gave. A signal handler may call it.
int devices_counted();

/// `number` is below device_count(). The device may not have loaded its programs.
Device& device_at(int number);

/// What default-device-var means: an OMP_DEFAULT_DEVICE that names no device is dropped.
int effective_default_device(int value);

/// Names, for a message, what wanted a device.
using Describe = base::FunctionRef<std::string()>;

/// The device for a construct, ready for use; null for the host. Ends the program if there is no
/// such device, or if offloading is mandatory and there is none. `where` may be null.
Device* select_device(int64_t number, const abi::Location* where, Describe what);

/// Why select_device() gave null.
std::string why_on_host(int64_t number);

/// Says, once, that the host stands in for `device`. Ends the program if offloading is mandatory.
void report_fallback(const Device& device, const abi::Location* where, const std::string& reason);

/// Like select_device(), for a routine, which reports failure instead where OpenMP allows that.
struct Selection {
  bool is_valid;
  Device* device;
};
Selection select_device_for_routine(int number, const char* routine, const void* caller);

/// Unloads a library's code from every device.
void unregister_program(const abi::BinaryDescriptor& descriptor);

/// Around fork.
void pause_for_fork();
void lock_for_fork();
void resume_after_fork(bool in_child, std::span<const base::StackExtent> lost_stacks);

}  // namespace gantry::offload
