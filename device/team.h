// What all threads of a team know about their kernel.
//
// Each is a variable of its own, which most kernels write only at their start. The optimiser can
// then tell its value, and drops the variable, the code that it rules out and the first barrier.
// That fails for a whole program if any function that is not inlined into a kernel writes it.
#pragma once

#include "gpu.h"

/// Whether this code is inlined into a lean kernel, which sets up none of these variables. The link
/// replaces each call by the answer. See compiler/passes/speed/lean_kernels.cpp.
extern "C" [[gnu::const]] bool __gantry_is_lean();

namespace gantry::device {

/// Which threads run the code outside parallel regions.
enum class Mode : uint8_t {
  kGeneric,  ///< The main thread.
  kSpmd,     ///< All, but that code only deals out iterations and ends reductions.
};

namespace team {

extern Shared<Mode> mode;
extern Shared<bool> may_nest;

/// Set once an SPMD kernel's outermost region is not the whole block, or has a doacross loop.
extern Shared<bool> needs_thread_state;

/// The threads of the outermost region, while it is active.
extern Shared<uint32_t> region_size;

/// In a kernel that reduces across teams, the size of one slot and the hidden argument. Otherwise
/// the size is zero. See abi/device_runtime.h.
extern Shared<uint32_t> slot_bytes;
extern Shared<char*> scratch;

/// The thread that must get the last iteration of the team's loops. See begin_distribute().
extern Shared<uint32_t> last_thread;
inline constexpr uint32_t kAnyThread = kMostThreads;

/// Sets it apart from the teams of all kernels on the device. Zero until it first needs a lock.
extern Shared<uint32_t> name;

/// The threads that a parallel region can have.
inline uint32_t most_workers(Mode kind = mode) {
  if (kind != Mode::kGeneric) return gpu::block_size();
  return gpu::block_size() > gpu::warp_size() ? gpu::block_size() - gpu::warp_size() : 1;
}

/// Whether every construct so far binds to the whole block, so that no thread need look up its own
/// state. A thread to which that does not apply has set needs_thread_state itself.
inline bool is_plain() {
  return __gantry_is_lean() || (mode == Mode::kSpmd && !may_nest && !needs_thread_state);
}

}  // namespace team
}  // namespace gantry::device
