// What the runtime tells a tool, and the log, about devices.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "abi/location.h"
#include "base/os.h"
#include "events/events.h"
#include "events/listener.h"

namespace gantry::events {

/// The host, among device numbers. Unlike omp_get_initial_device(), it never changes.
inline constexpr int kHost = -1;

/// One run of a target construct or of a memory routine. A deferred one may end on another thread.
struct Target {
  enum class Kind : uint8_t { kKernel, kEnterData, kExitData, kUpdate, kRoutine } kind;
  bool is_deferred = false;  ///< The device runs it while its thread goes on.
  bool has_nowait = false;
  int device;
  int queue = -1;  ///< No other target that is under way has the same.
  const char* kernel = nullptr;
  const abi::Location* where = nullptr;
  Caller caller;
  TaskRecord* encountering = nullptr;
  TaskRecord* target_task = nullptr;  ///< Null if the construct runs in the encountering task.

  uint64_t nvtx_range = 0;

  // The tool's.
  uint64_t id = 0;
  uint64_t encountering_id = 0;
  ToolData data;
  ToolData included_task;
  void* held_records = nullptr;
};

struct Place {
  const void* address = nullptr;
  int device = kHost;
};

/// One thing that a target does. What a device carries out ends when it has done so.
struct Operation {
  enum class Kind : uint8_t {
    kAllocate,  ///< `to` is known at the end; null if there was no memory.
    kFree,
    kAssociate,
    kDisassociate,
    kCopy,
    kFill,
    kKernel,
  } kind;
  Target* target = nullptr;
  int device;  ///< Which carries it out.
  Place from;
  Place to;
  size_t bytes = 0;
  size_t rows = 0;                 ///< Of a copy.
  const char* variable = nullptr;  ///< A map name or a symbol; see abi::variable_name().
  uint32_t requested_teams = 0;
  uint32_t granted_teams = 1;  ///< Known at the end.

  // A listener may set these at the begin.
  bool is_timed = false;    ///< Asks for the two times below.
  bool is_awaited = false;  ///< Asks that it end before the next begins, unless it is deferred.

  // When the device began and ended it, on the clock of base::now().
  base::Nanoseconds start = 0;
  base::Nanoseconds end = 0;

  // The tool's.
  uint64_t id = 0;
  uint64_t thread = 0;
  bool is_traced = false;
};

/// The items of a construct's map clauses that the device has. It comes after their mapping, or
/// before an exit data construct's unmapping.
struct Maps {
  struct Item {
    const void* host;
    const void* device;
    size_t bytes;
    uint64_t type;  ///< abi::MapType bits.
    const char* variable;
    bool is_new;
  };

  Target* target;
  std::span<const Item> items;
};

/// Comes once, before anything else about the device.
struct DeviceStarted {
  int device;
  std::string_view backend;
  std::string_view description;
  int processors;  ///< 0 if the device could not say.
};

/// Lasts while an image is loaded on a device. The end has only the first two fields.
struct Module {
  int device;
  uint64_t id;
  std::span<const std::byte> image;
  std::string_view file;
};

/// A target region runs on the host.
struct Fallback {
  const abi::Location* where;
  std::string_view reason;
};

class DeviceListener {
 public:
  virtual void on(Moment, Target&) {}
  virtual void on(Moment, Operation&) {}
  virtual void on(Moment, const Module&) {}
  virtual void on(const Maps&) {}
  virtual void on(const DeviceStarted&) {}
  virtual void on(const Fallback&) {}

 protected:
  ~DeviceListener() = default;
};

namespace detail {
inline constinit std::array<DeviceListener*, 4> device_listeners{};
}

/// There is room for a tool, the log, NVTX and the checker. As with `listener`, it comes before any
/// event.
inline void add_device_listener(DeviceListener& added) {
  *std::ranges::find(detail::device_listeners, nullptr) = &added;
}

[[gnu::always_inline]] inline bool are_devices_heard() {
  return kAreCompiledIn &&
         __builtin_expect(static_cast<long>(detail::device_listeners[0] != nullptr), 0) != 0;
}

/// Passes its arguments to each DeviceListener.
template <class... Arguments>
void raise_for_device(Arguments&&... arguments) {
  for (DeviceListener* one : detail::device_listeners) {
    if (one != nullptr) one->on(arguments...);
  }
}

}  // namespace gantry::events
