#include "simulator/engine/hooks.h"

#include <chrono>
#include <cstdio>

#include "backends/gpu/print_record.h"
#include "simulator/engine/team.h"

namespace gantry::sim {
namespace {

/// The running team, after noting where its thread is. Inlined, so the frame is the hook's.
[[gnu::always_inline]] inline Team& enter() {
  Team& team = *Team::running();
  team.current().frame = __builtin_frame_address(0);
  return team;
}

}  // namespace

constinit thread_local TeamRegisters gantry_sim_team{};
constinit thread_local ThreadRegisters gantry_sim_thread{};

// A tail call would give up the frame that reports start from.
#pragma clang attribute push([[clang::disable_tail_calls]], apply_to = function)

BarrierVotes gantry_sim_barrier(uint32_t id, uint32_t count, bool vote) {
  return enter().barrier(id, count, vote);
}

uint64_t gantry_sim_meet(LaneMask mask, WarpOperation operation, uint64_t value, uint32_t source) {
  return enter().meet(mask, operation, value, source);
}

uint64_t gantry_sim_converge(WarpOperation operation, uint64_t value, uint32_t source) {
  return enter().converge(operation, value, source);
}

void gantry_sim_keep_step(const void* address) { enter().keep_step(address); }

void gantry_sim_poll(const void* address, uint64_t value, bool has_written) {
  enter().poll(address, value, has_written);
}

void gantry_sim_sleep() { enter().sleep(); }

uint64_t gantry_sim_nanoseconds() {
  Team::running()->note_clock();
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

bool gantry_sim_is_private(const void* address) {
  return Team::running()->current_stack().holds(address);
}

void gantry_sim_print(const char* format, const void* arguments) {
  std::fputs(gpu::format_call(format, arguments).c_str(), stdout);
}

void* gantry_sim_malloc(size_t bytes) {
  return gantry_sim_allocate(bytes, kPageBytes, Team::running()->launch().device);
}

void gantry_sim_trap() {
  Team::running()->fail(
      {.failure = Failure::kTrap, .what = "trapped", .frame = __builtin_frame_address(0)});
}

void gantry_sim_overflow() {
  Team::running()->fail({.failure = Failure::kStackOverflow,
                         .what = "overflowed its stack",
                         .frame = __builtin_frame_address(0)});
}

#pragma clang attribute pop

}  // namespace gantry::sim
