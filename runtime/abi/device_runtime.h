// What the host and the runtime on a GPU both lay out. It is freestanding, and holds no pointer to
// any address space but the generic one. Programs carry the device's half with them, so a layout
// may only grow at its end, with a new kVersion.
#pragma once

#include <stddef.h>
#include <stdint.h>

namespace gantry::abi {

/// How a team's threads enter a kernel. The optimiser may change it after Clang has set it.
enum class KernelMode : uint8_t {
  kBare = 0,
  kGeneric = 1,          ///< One thread runs the code; the others wait for its parallel regions.
  kSpmd = 2,             ///< All run the code, which is one parallel region.
  kConverted = 3,        ///< All run generic code, whose side effects the optimiser has guarded.
  kSpmdWithoutLoop = 6,  ///< Each thread runs at most one iteration.
};

/// Where a kernel takes the pointer to its launch environment, which is not among the arguments.
enum class EnvironmentParameter : uint8_t {
  kNone,   ///< Up to Clang 16.
  kFirst,  ///< Clang 19 and 22.
  kLast,   ///< Clang 23. Its kernels for the CPU take one array, of pointers to all the values.
};

/// The variable KERNEL_kernel_environment, which Clang defines. A bound is open if not positive.
struct KernelEnvironment {
  uint8_t uses_runtime_state_machine;
  uint8_t may_nest;
  KernelMode mode;
  int32_t least_threads;
  int32_t most_threads;
  int32_t least_teams;
  int32_t most_teams;
  int32_t reduction_bytes;    ///< One team's partial results.
  int32_t reduction_records;  ///< Clang 23 has none, so there the rest is out of place.
  const void* location;
  void* dynamic_environment;

  static constexpr bool is_known_size(size_t bytes) {
    return bytes == sizeof(KernelEnvironment) || bytes == sizeof(KernelEnvironment) - 8;
  }
};

namespace device {

inline constexpr uint32_t kVersion = 1;

/// After a kernel's name: a text that says which form it has, and its direct form if it has one.
/// That takes the same arguments, and needs a thread for each iteration, in a grid of at most
/// kMostDirectThreads.
inline constexpr const char* kFormSuffix = "_form";
inline constexpr const char* kDirectSuffix = "_direct";
inline constexpr uint64_t kMostDirectThreads = INT32_MAX;

/// The State in each image.
inline constexpr const char* kStateName = "__gantry_device";

/// A variable that only images which print have.
inline constexpr const char* kPrintsName = "__gantry_prints";

/// An image with a kernel whose stack has no bound has a variable whose name starts so, and ends
/// with the bytes that the deepest chain of known frames takes.
inline constexpr const char* kStackPrefix = "__gantry_stack_";

/// Why a kernel is about to trap.
struct Fault {
  /// In the text, it comes before a number: 16 hexadecimal digits, written as 'a' to 'p'.
  static constexpr char kNumberMark = 1;

  uint32_t is_written;
  uint32_t team;
  uint32_t thread;
  char text[1012];
};

/// One call of printf in the ring: this header, the format, and each argument in order. A string is
/// its characters and a zero, anything else a 64-bit word. Each part is padded to whole words.
/// The header is written last, at once, and the host zeroes what it has read.
struct PrintRecord {
  uint32_t bytes;   ///< Of the whole record.
  uint32_t stream;  ///< 1 for standard output, 2 for standard error.
};

inline constexpr size_t kRingBytes = size_t{1} << 20;

/// Host memory that the device can reach, and that the host can still read after a trap. Every word
/// has one writer at a time, because a bus need not carry atomic operations.
struct Mailbox {
  int32_t teams;  ///< nteams-var; 0 if unset. Launches read these two, and kernels may set them.
  int32_t teams_thread_limit;
  uint64_t printed;  ///< The bytes of the ring that the host has ever read.
  Fault fault;
  uint64_t ring[kRingBytes / sizeof(uint64_t)];
};

/// The start of a device's heap, which the host zeroes. The rest of the layout is the device's.
inline constexpr size_t kHeapHeaderBytes = size_t{256} << 10;

/// For the checker: the size that a live block of the heap was asked for with, up to UINT32_MAX.
inline uint32_t bytes_asked_for(const void* block) {
  return static_cast<const uint32_t*>(block)[-1];
}

struct IndirectFunction {
  uint64_t on_host;
  uint64_t on_device;
};

/// The control variables that each task carries.
struct Icvs {
  int32_t threads;  ///< 0 for all that a team has.
  int32_t default_device;
  int32_t chunk;
  uint8_t schedule;  ///< An omp_sched_t without its modifier.
  uint8_t is_monotonic;
  uint8_t is_dynamic;
  uint8_t max_active_levels;
};

/// What the host tells an image before any of its code runs.
struct State {
  uint32_t version;  ///< Comes with the image.
  int32_t number;
  int32_t device_count;
  uint32_t processors;
  uint64_t ticks_per_second;
  Mailbox* mailbox;
  void* heap;
  uint64_t heap_bytes;
  const IndirectFunction* indirect_functions;  ///< Sorted by the host's address.
  uint64_t indirect_function_count;
  Icvs icvs;
};

// A kernel's hidden first argument is null unless it reduces across teams. Then it points between
// one slot of `reduction_bytes` for each team, below, and counters that are zero between launches.

inline constexpr size_t kScratchAlignment = 256;

/// Each node of the reduction tree has at least this many children.
inline constexpr uint32_t kLeastFanIn = 16;

/// One for each node. The constant covers every level's rounding up.
constexpr size_t reduction_counters(uint32_t teams) { return teams / (kLeastFanIn - 1) + 8; }

}  // namespace device
}  // namespace gantry::abi
