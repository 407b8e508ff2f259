#include "backends/hsa/commands.h"

#include <algorithm>
#include <bit>
#include <memory>
#include <utility>

#include "backends/hsa/memory.h"
#include "base/settings.h"

namespace gantry::hsa {
namespace {

using base::Status;

/// A fault changes no signal, so a waiter wakes this often in each second to look for one.
constexpr int kLooksPerSecond = 10;

constexpr size_t kLeastBuffer = 4096;

}  // namespace

Status CommandPool::take(Command*& command) {
  std::unique_lock guard(lock_);
  if (idle_ != nullptr) {
    command = std::exchange(idle_, idle_->next_idle);
    guard.unlock();
    // Relaxed: submitting the command's work publishes it. Silent: nobody waits for an idle
    // command.
    rocr.signal_silent_store_relaxed(command->signal, 1);
  } else {
    guard.unlock();
    hsa_signal_t signal{};
    if (Status status = rocr.signal_create(1, 0, nullptr, &signal); !status.ok()) return status;
    command = new Command{.signal = signal, .next_made = made_.load()};
    while (!made_.compare_exchange_weak(command->next_made, command)) {
    }
  }
  command->holders = 1;
  return {};
}

Status CommandPool::reserve(Command& command, size_t bytes) {
  if (bytes <= command.buffer.size()) return {};
  bytes = std::bit_ceil(std::max(bytes, kLeastBuffer));
  uintptr_t address = 0;
  Status status = allocate_block(machine_, gpu_, gpu_.argument_pool, bytes, kLeastBuffer, address);
  if (!status.ok()) return status;
  const std::span<std::byte> outgrown =
      std::exchange(command.buffer, {reinterpret_cast<std::byte*>(address), bytes});
  return outgrown.empty() ? Status() : free_block(reinterpret_cast<uintptr_t>(outgrown.data()));
}

void CommandPool::abandon(Command& command) {
  // Relaxed and silent: nothing else has seen the command.
  rocr.signal_silent_store_relaxed(command.signal, 0);
  release(command);
}

void CommandPool::release(Command& command) {
  if (--command.holders > 0) return;
  const std::scoped_lock guard(lock_);
  command.next_idle = std::exchange(idle_, &command);
}

Status CommandPool::query(const Command& command, bool& is_done) {
  is_done = command.is_done();
  return is_done ? faults_.status() : check_progress();
}

// A blocked wait in ROCr spins for a while before it sleeps, so a short kernel costs no interrupt.
Status CommandPool::wait(const Command& command) {
  const hsa_wait_state_t manner = base::settings().wait_policy == base::WaitPolicy::kActive
                                      ? HSA_WAIT_STATE_ACTIVE
                                      : HSA_WAIT_STATE_BLOCKED;
  const uint64_t patience = machine_.ticks_per_second / kLooksPerSecond;
  while (rocr.signal_wait_scacquire(command.signal, HSA_SIGNAL_CONDITION_EQ, 0, patience, manner) !=
         0) {
    if (Status status = check_progress(); !status.ok()) return status;
  }
  return faults_.status();
}

// A failed copy holds up all that depends on it, in any stream, and only its own signal tells.
Status CommandPool::check_progress() {
  if (const base::Nanoseconds now = base::now(); now >= next_search_) {
    next_search_ = now + base::kSecond / kLooksPerSecond;
    for (const Command* command = made_; command != nullptr; command = command->next_made) {
      if (rocr.signal_load_scacquire(command->signal) < 0) faults_.note_failed_copy();
    }
  }
  return faults_.status();
}

bool CommandPool::has_work_under_way() const {
  for (const Command* command = made_; command != nullptr; command = command->next_made) {
    if (!command->is_done()) return true;
  }
  return false;
}

}  // namespace gantry::hsa
