// What compiled kernels use of the engine. gantry-jit's built-in functions are written with these.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace gantry::sim {

class TeamObserver;

/// An HSA kernel dispatch packet.
struct alignas(8) DispatchPacket {
  uint16_t header;
  uint16_t dimensions;
  std::array<uint16_t, 3> block;
  uint16_t reserved;
  std::array<uint32_t, 3> grid_in_threads;
  uint32_t stack_bytes;
  uint32_t shared_bytes;
  std::array<uint64_t, 4> unused;
};

/// The hidden kernel arguments of AMD's code objects, versions 5 and 6.
struct alignas(8) ImplicitArguments {
  std::array<uint32_t, 3> grid;
  std::array<uint16_t, 3> block;
  std::array<uint16_t, 23> remainders_and_offsets;
  uint16_t dimensions;
  std::array<uint16_t, 27> services;
  uint32_t dynamic_shared_bytes;
  std::array<uint32_t, 33> unused;
};
static_assert(offsetof(ImplicitArguments, dimensions) == 64);
static_assert(offsetof(ImplicitArguments, dynamic_shared_bytes) == 120);
static_assert(sizeof(ImplicitArguments) == 256);

/// The same whenever code of one team looks at them, so the optimiser treats them as constant.
struct TeamRegisters {
  std::byte* shared;
  std::byte* dynamic_shared;
  std::array<uint32_t, 3> team;
  std::array<uint32_t, 3> grid;
  std::array<uint32_t, 3> block;
  uint32_t warp_size;
  uint32_t shared_bytes;  ///< From `shared` to the end of the dynamic part.
  uint32_t dynamic_shared_bytes;
  uint32_t lds_id;
  uint32_t stack_bytes;  ///< What a real GPU would give each thread.
  const void* arguments;
  TeamObserver* observer;
  DispatchPacket packet;
  ImplicitArguments implicit;
};

struct ThreadRegisters {
  std::array<uint32_t, 3> thread;
  uint32_t row_start;   ///< The number in its team of the thread that has this y and z, and x = 0.
  uint64_t stack_used;  ///< By its frames on a real GPU. Only kernels that could overflow count.
  /// The end of the thread's path: words that say which calls and loop iterations it is in. Of two
  /// lanes, the one whose path sorts first is behind.
  uint32_t* path_end;
  uint64_t position;  ///< Of the call that it last made, in counted code: see costs/hooks.h.
};

/// One bit for each lane of a warp.
using LaneMask = uint64_t;

/// What lanes do when they meet. Each brings a value and, to shuffle, names a source lane.
enum class WarpOperation : uint32_t {
  kBallot,   ///< Gives the lanes whose value is not zero.
  kShuffle,  ///< Gives the source lane's value.
  kFirst,    ///< Gives the lowest lane's value.
  kMatch,    ///< Gives the lanes that have the same value.
};

struct BarrierVotes {
  uint32_t in_favour;
  uint32_t threads;
};

/// For a barrier's count.
inline constexpr uint32_t kWholeTeam = UINT32_MAX;

#pragma GCC visibility push(default)
extern "C" {

[[gnu::tls_model("initial-exec")]] extern constinit thread_local TeamRegisters gantry_sim_team;
[[gnu::tls_model("initial-exec")]] extern constinit thread_local ThreadRegisters gantry_sim_thread;

// These six may run other threads before they return.

/// Waits until warps that amount to `count` threads are at barrier `id`.
BarrierVotes gantry_sim_barrier(uint32_t id, uint32_t count, bool vote);

/// Meets the lanes of `mask` that have not exited.
uint64_t gantry_sim_meet(LaneMask mask, WarpOperation operation, uint64_t value, uint32_t source);

/// Meets the lanes that come by the same path.
uint64_t gantry_sim_converge(WarpOperation operation, uint64_t value, uint32_t source);

/// On AMD, waits for the lanes of the wave that are behind. It comes after a loop that polls, and
/// before a write to `address` that such a loop may be waiting for.
void gantry_sim_keep_step(const void* address);

/// Follows an atomic or volatile read that a loop may be waiting on, or with a null address a
/// fence.
void gantry_sim_poll(const void* address, uint64_t value, bool has_written);

void gantry_sim_sleep();

uint64_t gantry_sim_nanoseconds();

/// Whether `address` is on the current thread's stack.
bool gantry_sim_is_private(const void* address);

/// NVIDIA's vprintf, whose arguments are the members of a struct.
void gantry_sim_print(const char* format, const void* arguments);

/// NVIDIA's malloc, whose blocks go back through gantry_sim_free.
void* gantry_sim_malloc(size_t bytes);

[[noreturn]] void gantry_sim_trap();
[[noreturn]] void gantry_sim_overflow();

// These come before a use of `address`, and end the kernel if a GPU would. They keep the caller's
// registers, so that a check costs the code around it nothing.

[[clang::preserve_all]] void gantry_sim_access(const void* address, size_t alignment);
/// The same for NVIDIA's atomic instructions, which cannot reach a thread's stack.
[[clang::preserve_all]] void gantry_sim_atomic(const void* address, size_t alignment);
[[clang::preserve_all]] void gantry_sim_call(const void* address);
}
#pragma GCC visibility pop

}  // namespace gantry::sim
