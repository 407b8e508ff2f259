// How the host's code tells the checker what it does. See checker/host.
#pragma once

#include <cstddef>
#include <cstdint>

namespace gantry::check {

enum class HostAction : uint32_t {
  kRead,
  kWrite,
  /// These two are a library's, which may be given a device's memory.
  kLibraryRead,
  kLibraryWrite,
  /// These two are a library's that runs on the device, and must be given its memory.
  kDeviceRead,
  kDeviceWrite,
  /// A library's by MPI, until the next kEndMessages.
  kStartSending,
  kStartReceiving,
  kEndMessages,
  /// By Flang's library. The address is a descriptor's.
  kReadArray,
  kWriteArray,
  /// Of a variable on the stack.
  kBeginLife,
  kEndLife,
};

using HostHook = void (*)(const void* address, size_t bytes, HostAction action);

inline constexpr const char* kHostHookGetter = "__gantry_host_hook";

}  // namespace gantry::check

/// Null unless the program is being checked.
extern "C" [[gnu::visibility("default")]] gantry::check::HostHook __gantry_host_hook();
