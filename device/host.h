// What the host has told this image, and how a kernel tells the host that it cannot go on.
#pragma once

#include "abi/device_runtime.h"
#include "gpu.h"

extern "C" gantry::abi::device::State __gantry_device;

namespace gantry::device {

inline const abi::device::State& host() { return __gantry_device; }

/// Counters that all images on a device share. They are at the start of its heap.
struct DeviceCounters {
  uint64_t ring_reserved;  ///< The bytes of the print ring that have ever been handed out.
  uint32_t faults;
  uint32_t team_names;  ///< How many have ever been drawn.
};

inline DeviceCounters& device_counters() { return *static_cast<DeviceCounters*>(host().heap); }

/// Ends the kernel. `pattern` may have %s and %u, for up to four pointers and numbers. Any number
/// of threads may call it at once.
[[noreturn, gnu::cold]] void fail(const char* pattern, uint64_t first = 0, uint64_t second = 0,
                                  uint64_t third = 0, uint64_t fourth = 0);

/// For a %s of fail().
inline uint64_t text(const char* characters) { return reinterpret_cast<uint64_t>(characters); }

}  // namespace gantry::device
