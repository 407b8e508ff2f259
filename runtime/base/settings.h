// What the environment variables ask for. docs/settings.md describes each.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/allocator_traits.h"
#include "base/cpu_set.h"
#include "base/icvs.h"
#include "base/lazy.h"
#include "base/log_topics.h"

namespace gantry::base {

enum class WaitPolicy : uint8_t { kDefault, kActive, kPassive };
enum class OffloadPolicy : uint8_t { kDefault, kMandatory, kDisabled };
enum class DisplayEnvironment : uint8_t { kOff, kOn, kVerbose };

/// One item of GANTRY_DEVICES.
struct DeviceRequest {
  std::string backend;  ///< In lower case.
  int count = -1;       ///< -1 for the backend's default.

  bool operator==(const DeviceRequest&) const = default;
};

inline constexpr int kMaxDevicesPerBackend = 64;
inline constexpr int kMaxBackends = 5;
inline constexpr int kMaxRemoteDevices = 8192;  ///< Of all ranks, whatever their kind.
inline constexpr int kMaxDevices = (kMaxBackends - 1) * kMaxDevicesPerBackend + kMaxRemoteDevices;

/// Parses a list such as "cuda,cpu:4". Nothing if a backend is unknown or comes twice, or a count
/// is not from 0 to kMaxDevicesPerBackend.
std::optional<std::vector<DeviceRequest>> parse_device_list(std::string_view text);

/// Whether the list asks for the devices of other ranks.
bool names_mpi(const std::vector<DeviceRequest>& requests);

/// A valid variable with one of the suffixes _ALL, _DEV and _DEV_n.
struct DeviceVariable {
  static constexpr int kHostAndDevices = -2;
  static constexpr int kEveryDevice = -1;

  std::string name;  ///< Without the suffix.
  std::string value;
  int device = kEveryDevice;  ///< Of two that apply, the one with the greater number holds.

  bool operator==(const DeviceVariable&) const = default;
};

/// The value of every variable, or its default.
/// Where mapping copies nothing, though the program does not require unified shared memory.
enum class ZeroCopy : uint8_t { kOnApus, kNowhere, kWhereverPossible };

struct Settings {
  /// Initial values, except for default_allocator: see memory::initial_default_allocator().
  Icvs icvs;
  std::vector<int> thread_list;       ///< All of OMP_NUM_THREADS; empty if unset.
  std::vector<Binding> binding_list;  ///< All of OMP_PROC_BIND; empty if unset.
  std::vector<CpuSet> places;         ///< Empty unless OMP_PLACES is set or binding is on.
  size_t stack_size = 0;              ///< In bytes; 0 for the system's default.
  WaitPolicy wait_policy = WaitPolicy::kDefault;
  std::optional<int64_t> spin_time;    ///< In nanoseconds. It overrides the policy.
  bool inherits_float_control = true;  ///< Workers take the leader's modes at each region.
  bool reduces_in_order = false;
  bool loops_are_monotonic = false;  ///< Whatever their schedule clause allows.
  bool cancellation = false;
  int max_task_priority = 0;
  int teams = 0;               ///< 0 if unset.
  int teams_thread_limit = 0;  ///< 0 if unset.
  OffloadPolicy offload = OffloadPolicy::kDefault;
  bool default_device_is_set = false;
  bool active_levels_are_set = false;  ///< By OMP_MAX_ACTIVE_LEVELS or OMP_NESTED.
  DisplayEnvironment display_environment = DisplayEnvironment::kOff;
  bool display_affinity = false;
  std::string affinity_format = "pid %P tid %i level %L thread %n of %N on CPUs %A";
  std::vector<DeviceRequest> devices = {{"cuda", -1}, {"hsa", -1}, {"cpu", 4}};
  bool devices_are_set = false;
  std::vector<DeviceRequest> served_devices;  ///< GANTRY_MPI_DEVICES; empty if unset.
  ZeroCopy zero_copy = ZeroCopy::kOnApus;
  size_t gpu_heap_size = size_t{128} << 20;
  size_t gpu_stack_size = 0;    ///< For each thread; 0 for the backend's default.
  std::string cache_directory;  ///< Empty if unset.
  LogTopics log;                ///< From GANTRY_LOG, or else from LIBOMPTARGET_INFO.
  uint32_t info_bits = 0;       ///< LIBOMPTARGET_INFO as given.
  std::string profile_file;     ///< From LIBOMPTARGET_PROFILE; empty if unset.
  AllocatorRequest allocator;
  std::string allocator_text = "omp_default_mem_alloc";  ///< What `allocator` was parsed from.
  bool tool = true;
  std::string tool_libraries;
  std::string tool_verbose_init = "disabled";  ///< Or "stdout", "stderr" or a file's name.
  bool debug = false;
  std::vector<DeviceVariable> device_variables;  ///< See device_settings().

  bool operator==(const Settings&) const = default;
};

namespace detail {
inline constinit Lazy<Settings> loaded_settings;
[[gnu::cold]] const Settings& load_settings();
}  // namespace detail

/// The process's settings. The first call reads the environment and warns of mistakes in it; later
/// calls cost a load and a branch.
inline const Settings& settings() {
  const Settings* loaded = detail::loaded_settings.peek();
  return loaded != nullptr ? *loaded : detail::load_settings();
}

inline bool settings_are_read() { return detail::loaded_settings.peek() != nullptr; }

/// The settings that code on `device` starts from: those of `host`, changed by variables such as
/// OMP_NUM_TEAMS_DEV_0. It copies them all, so call it once for each device.
Settings device_settings(const Settings& host, int device);

/// Prints the initial settings to standard error, as OMP_DISPLAY_ENV and omp_display_env do.
void display_environment(bool verbose);

}  // namespace gantry::base
