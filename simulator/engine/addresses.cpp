// The addresses that a GPU's thread may use, and the hooks that hold kernels to them.
#include <cstdint>

#include "simulator/engine/hooks.h"
#include "simulator/engine/pages.h"
#include "simulator/engine/team.h"

namespace gantry::sim {
namespace {

bool lies_in(const void* address, const void* begin, size_t bytes) {
  return reinterpret_cast<uintptr_t>(address) - reinterpret_cast<uintptr_t>(begin) < bytes;
}

bool is_aligned(const void* address, size_t alignment) {
  return (reinterpret_cast<uintptr_t>(address) & (alignment - 1)) == 0;
}

/// All that is legal but for the rarest cases, which examine() knows. It makes no call.
[[gnu::always_inline]] inline bool is_usual(const void* address, const Team& team) {
  const Owner owner = pages::owner_of(address);
  return owner == team.launch().device || owner == Owner::kEveryDevice ||
         lies_in(address, gantry_sim_team.shared, gantry_sim_team.shared_bytes) ||
         team.current_stack().holds(address);
}

/// The arguments, the registers and the path, which the lowered code reaches through pointers.
bool is_engines(const void* address, const Team& team) {
  const Stack& stack = team.current_stack();
  return lies_in(address, team.launch().arguments.data(), team.launch().arguments.size()) ||
         lies_in(address, &gantry_sim_team, sizeof gantry_sim_team) ||
         lies_in(address, &gantry_sim_thread, sizeof gantry_sim_thread) ||
         lies_in(address, stack.top, stack.end - stack.top);
}

/// Completes "thread 3 ...", up to the address. Null if the thread may use it.
const char* objection_to(const void* address, const Team& team) {
  if (is_usual(address, team) || is_engines(address, team)) return nullptr;
  if (pages::owner_of(address) != Owner::kHost) return "used another device's address";
  for (const Thread& thread : team.threads()) {
    if (thread.stack.holds(address)) return "used another thread's stack at address";
  }
  return team.launch().uses_host_memory ? nullptr : "used the invalid address";
}

// A tail call would give up the frame that reports start from.
#pragma clang attribute push([[clang::disable_tail_calls]], apply_to = function)

[[gnu::noinline, clang::preserve_all]] void fail(Failure failure, const char* what,
                                                 const void* address) {
  Team::running()->fail(
      {.failure = failure, .what = what, .address = address, .frame = __builtin_frame_address(0)});
}

[[gnu::noinline, clang::preserve_all]] void examine(const void* address, size_t alignment) {
  if (const char* objection = objection_to(address, *Team::running()))
    fail(Failure::kBadAddress, objection, address);
  if (!is_aligned(address, alignment))
    fail(Failure::kMisalignedAddress, "used the misaligned address", address);
}

}  // namespace

void gantry_sim_access(const void* address, size_t alignment) {
  const Team& team = *Team::running();
  const bool is_legal = team.launch().uses_host_memory || is_usual(address, team);
  if (!is_legal || !is_aligned(address, alignment)) examine(address, alignment);
}

void gantry_sim_atomic(const void* address, size_t alignment) {
  gantry_sim_access(address, alignment);
  if (Team::running()->current_stack().holds(address))
    fail(Failure::kAtomicOnStack, "used an atomic instruction on its stack, at address", address);
}

// Even a GPU that reaches the host's memory cannot run the host's code.
void gantry_sim_call(const void* address) {
  if (pages::owner_of(address) != Team::running()->launch().device)
    fail(Failure::kBadCall, "called the address", address);
}

#pragma clang attribute pop

}  // namespace gantry::sim
