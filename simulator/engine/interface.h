// The engine that executes simulated kernels: lib/gantry/libgantry-sim.so.
//
// To run a kernel, load the engine, then load a shared object that `gantry-jit sim` made, look up
// kImageSymbol in it, give the image's pages an owner, and pass one of its kernels to
// gantry_sim_run. The engine needs nothing from libgantry.so.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

namespace gantry::sim {

enum class Vendor : uint32_t { kNvidia, kAmd };

/// What a real GPU of one vendor allows.
struct Limits {
  std::array<uint32_t, 3> grid;
  std::array<uint32_t, 3> block;
  uint32_t threads;       ///< In a team.
  uint32_t shared_bytes;  ///< Of a team, static and dynamic together.
  uint32_t stack_bytes;   ///< Of a thread.
};

constexpr Limits limits_of(Vendor vendor) {
  if (vendor == Vendor::kNvidia) {
    return {.grid = {INT32_MAX, UINT16_MAX, UINT16_MAX},
            .block = {1024, 1024, 64},
            .threads = 1024,
            .shared_bytes = 48 << 10,
            .stack_bytes = 512 << 10};
  }
  // AMD counts a grid in threads, so these bound teams times threads.
  return {.grid = {UINT32_MAX, UINT32_MAX, UINT32_MAX},
          .block = {1024, 1024, 1024},
          .threads = 1024,
          .shared_bytes = 64 << 10,
          .stack_bytes = 128 << 10};
}

/// Where a parameter lies among a kernel's arguments. Each has its natural alignment.
struct Parameter {
  uint32_t offset;
  uint32_t bytes;
};

// gantry-jit lays out the next three structures field by field.

struct Kernel {
  const char* name;
  /// Runs the current thread if `may_wait`, and else all threads that differ from it only in x.
  void (*entry)(const std::byte* arguments);
  const Parameter* parameters;
  uint32_t parameter_count;
  uint32_t argument_bytes;
  uint32_t max_threads;    ///< In a team, as it was compiled.
  uint32_t shared_bytes;   ///< Its static shared memory on a real GPU.
  uint32_t shared_extent;  ///< Where its static shared memory ends here.
  uint32_t may_wait;       ///< Whether a thread may ever wait for another.
  uint32_t lds_id;         ///< Its row in AMD's tables of shared variables.
  uint32_t stack_bytes;    ///< What its deepest chain of calls takes on a real GPU, by estimate.
};

struct Variable {
  const char* name;
  void* address;
  uint64_t bytes;
};

/// All that a compiled image exports. Loading it runs no code: as on a real GPU, constructors and
/// destructors are the kernels nvptx$device$init and $fini, or amdgcn.device.init and .fini. They
/// need no table from the host.
struct Image {
  const Kernel* kernels;
  const Variable* variables;
  const std::byte* begin;  ///< Of its code and data.
  const std::byte* end;
  uint32_t kernel_count;
  uint32_t variable_count;
  Vendor vendor;
  uint32_t warp_size;

  /// Null if there is none.
  const Kernel* find_kernel(std::string_view name) const {
    for (const Kernel& kernel : std::span(kernels, kernel_count)) {
      if (name == kernel.name) return &kernel;
    }
    return nullptr;
  }

  /// Null if there is none.
  const Variable* find_variable(std::string_view name) const {
    for (const Variable& variable : std::span(variables, variable_count)) {
      if (name == variable.name) return &variable;
    }
    return nullptr;
  }
};

inline constexpr const char* kImageSymbol = "gantry_sim_image";

/// Whose kernels may use a page of the process's memory.
enum class Owner : uint8_t {
  kHost,         ///< No kernel's. Every page starts so.
  kEveryDevice,  ///< The page is pinned or managed.
  kFirstDevice,
};

/// Devices that are 254 apart share an owner.
constexpr Owner owner_for_device(uint32_t index) {
  constexpr auto kFirst = static_cast<uint32_t>(Owner::kFirstDevice);
  return static_cast<Owner>(kFirst + index % (UINT8_MAX + 1 - kFirst));
}

/// The unit of ownership, which is also the least that a GPU's driver registers.
inline constexpr size_t kPageBytes = 4096;

struct TeamRegisters;

/// Follows teams that run one after another in the same shared memory, on one host thread.
class TeamObserver {
 public:
  virtual void begin_team(const TeamRegisters& registers) = 0;

  /// A kernel that the team which has begun is to run in place of the launch's, or null.
  virtual const Kernel* substitute() const { return nullptr; }

  /// The threads at a barrier, or some lanes of a warp, have all met and will go on.
  virtual void end_barrier() = 0;
  virtual void end_meeting(uint32_t warp) = 0;

  virtual void note_deadlock() = 0;

 protected:
  ~TeamObserver() = default;
};

class Observer {
 public:
  /// Any host thread may call it. The result must last for the launch.
  virtual TeamObserver& watch(const TeamRegisters& registers) = 0;

 protected:
  ~Observer() = default;
};

struct Launch {
  const Image* image;
  const Kernel* kernel;
  std::span<const std::byte> arguments;       ///< See Parameter. Bytes after the last are ignored.
  std::array<uint32_t, 3> grid = {1, 1, 1};   ///< In teams.
  std::array<uint32_t, 3> block = {1, 1, 1};  ///< In threads.
  uint32_t dynamic_shared_bytes = 0;
  uint32_t stack_setting = 0;  ///< GANTRY_GPU_STACK_SIZE, or 0. See backends/gpu/stack_size.h.
  Owner device = Owner::kFirstDevice;
  bool uses_host_memory = false;  ///< As under `requires unified_shared_memory`.
  uint32_t host_threads = 1;      ///< The most that run teams, the caller included.
  /// If set, each thread that the engine starts calls it first, to undo what it has inherited.
  void (*prepare_host_thread)() = nullptr;
  /// If set, a barrier for the whole team also waits for threads that have ended, unlike a GPU's.
  bool has_strict_barriers = false;
  Observer* observer = nullptr;
};

enum class Failure : uint32_t {
  kNone,
  kBadLaunch,  ///< It exceeds a limit. Nothing has run.
  kOutOfMemory,
  kTrap,
  kDeadlock,
  kStackOverflow,
  kBadAddress,
  kMisalignedAddress,
  kBadCall,
  kAtomicOnStack,
  kBadInstruction,  ///< A division by zero, unreachable code, or a misused barrier or warp mask.
};

struct Outcome {
  Failure failure = Failure::kNone;
  /// What happened, with kernel, team, thread and source line. It is null-terminated, has no
  /// capital or full stop, and may have several lines.
  std::array<char, 4096> message;
};

// Several threads may call these at once, and so may the child of a fork.
#pragma GCC visibility push(default)
extern "C" {

/// Runs a kernel to its end or its first failure.
void gantry_sim_run(const Launch& launch, Outcome& outcome);

/// Gives every page that the range touches to `owner`.
void gantry_sim_set_owner(const void* begin, size_t bytes, Owner owner);

/// Whole pages that belong to `owner` until they are freed. Null if the host is out of memory.
void* gantry_sim_allocate(size_t bytes, size_t alignment, Owner owner);
void gantry_sim_free(void* block);
}
#pragma GCC visibility pop

}  // namespace gantry::sim
