#include "ompt/activation.h"

#include <atomic>
#include <utility>

#include "team/current.h"

// The linker's marks around this library's code.
extern "C" [[gnu::visibility("hidden")]] const char __ehdr_start[], _etext[];

namespace gantry::entry::ompt {
namespace {

/// Keeps the compiler from reordering stores that a signal handler on this thread must see in turn.
void order_for_signals() { std::atomic_signal_fence(std::memory_order_seq_cst); }

Level*& next_level() {
  return this_thread.top != nullptr ? this_thread.top->above : this_thread.bottom;
}

}  // namespace

// Two words up, past the saved frame pointer and the return address, is the caller's stack pointer
// or an address just below it.
Frame Frame::of_program(void* entry_frame) {
  return {.address = entry_frame != nullptr ? static_cast<void**>(entry_frame) + 2 : nullptr,
          .flags = ompt_frame_application | ompt_frame_stackaddress};
}

void Activation::enter(Frame at) {
  if (entries_++ > 0) return;
  frame.enter_frame_flags = at.flags;
  order_for_signals();
  frame.enter_frame.ptr = at.address;
}

void Activation::set_state(ompt_state_t now, const void* wait_id) {
  if (wait_id != nullptr) awaited = reinterpret_cast<ompt_wait_id_t>(wait_id);
  order_for_signals();
  state = now;
}

// An optimised function may jump to the runtime as its last act. The return address is then in
// whatever called that function, which for the code of a task is the runtime.
const void* Activation::in_program(const void* address) const {
  const bool is_ours = address >= __ehdr_start && address < _etext;
  return address == nullptr || is_ours ? code : address;
}

Activation& prepare_activation() {
  Level*& level = next_level();
  if (level == nullptr) level = new Level{.below = this_thread.top};
  level->activation = {};
  return level->activation;
}

void push_activation() {
  order_for_signals();
  this_thread.top = next_level();
  order_for_signals();
}

void pop_activation() {
  this_thread.top = this_thread.top->below;
  order_for_signals();
}

void free_activations() {
  this_thread.top = nullptr;
  order_for_signals();
  for (Level* level = std::exchange(this_thread.bottom, nullptr); level != nullptr;) {
    delete std::exchange(level, level->above);
  }
}

Activation& activate_stranger() {
  team::current();
  if (Activation* adopted = find_activation()) return *adopted;
  // The tool has been told that this thread has ended, and hears no more.
  Activation& task = prepare_activation();
  task.data = task.binding.region = &task.binding.own_region;
  task.implicit = &task;
  push_activation();
  return task;
}

}  // namespace gantry::entry::ompt
