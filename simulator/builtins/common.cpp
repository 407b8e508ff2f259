// LLVM's own intrinsics that mean something else on a GPU, and what gantry-jit itself calls.
#include "simulator/builtins/builtins.h"

namespace gantry::sim {
namespace {

// AMD's 32-bit pointers have this for null, since 0 is an address like any other.
constexpr uint32_t kNarrowNull = UINT32_MAX;

}  // namespace

extern "C" {

void llvm_trap() { gantry_sim_trap(); }
void llvm_debugtrap() { gantry_sim_trap(); }
void llvm_ubsantrap(uint8_t /*kind*/) { gantry_sim_trap(); }
uint64_t llvm_readcyclecounter() { return gantry_sim_nanoseconds(); }
uint64_t llvm_readsteadycounter() { return gantry_sim_nanoseconds() / 10; }

std::byte* gantry_shared() { return gantry_sim_team.shared; }
std::byte* gantry_dynamic_shared() { return gantry_sim_team.dynamic_shared; }

uint64_t gantry_stack_used() { return gantry_sim_thread.stack_used; }
void gantry_set_stack_used(uint64_t bytes) { gantry_sim_thread.stack_used = bytes; }

void gantry_grow_stack(uint64_t bytes) {
  if (bytes > gantry_sim_team.stack_bytes - gantry_sim_thread.stack_used) gantry_sim_overflow();
  gantry_sim_thread.stack_used += bytes;
}

uint32_t gantry_narrow_shared(const std::byte* pointer) {
  return pointer == nullptr ? kNarrowNull : pointer - gantry_sim_team.shared;
}

std::byte* gantry_widen_shared(uint32_t narrow) {
  return narrow == kNarrowNull ? nullptr : gantry_sim_team.shared + narrow;
}

uint32_t gantry_narrow_private(uintptr_t pointer) { return pointer == 0 ? kNarrowNull : pointer; }

// The address with these low bits that is nearest to the running function's frame.
uintptr_t gantry_widen_private(uint32_t narrow) {
  const auto frame = reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
  return narrow == kNarrowNull ? 0 : frame + static_cast<int32_t>(narrow - frame);
}
}

}  // namespace gantry::sim
