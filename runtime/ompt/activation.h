// The tasks on each thread's stack, as a tool sees them. A signal handler may read all of this.
#pragma once

#include <omp-tools.h>

#include <cstddef>
#include <cstdint>
#include <span>

#include "events/device_events.h"
#include "events/events.h"

namespace gantry::entry::ompt {

/// An address in the stack, with the ompt_frame_flag_t bits that say what it is.
struct Frame {
  void* address;
  int flags;

  static Frame of_runtime(void* frame) {
    return {.address = frame, .flags = ompt_frame_runtime | ompt_frame_framepointer};
  }

  /// The program's own frame, given that of an entry point that is about to return to it.
  static Frame of_program(void* entry_frame);

  static Frame of(void* frame, events::Invoker invoker) {
    return invoker == events::Invoker::kRuntime ? of_runtime(frame) : of_program(frame);
  }
};

/// Tools subtract one from a return address before they look up its line.
inline const void* return_address_in(const void* function) {
  return function != nullptr ? static_cast<const char*>(function) + 1 : nullptr;
}

/// What a thread's stack holds of one task. It exists only while that task runs or is suspended,
/// and only with a tool, so tasks themselves carry no frames.
struct Activation {
  ompt_frame_t frame{};
  ompt_data_t* data = nullptr;
  int flags = 0;
  const void* code = nullptr;  ///< In the program; stands in for a caller that left by a jump.
  const abi::Location* where = nullptr;
  std::span<std::byte> variables;
  const Activation* ancestor = nullptr;  ///< The task that it suspended, or that met its region.
  const Activation* implicit = nullptr;  ///< Itself, or the implicit task that it runs on top of.

  ompt_state_t state = ompt_state_work_serial;
  ompt_state_t working_state = ompt_state_work_serial;
  ompt_wait_id_t awaited = ompt_wait_id_none;
  const events::Target* target = nullptr;  ///< The blocking construct that it is in.
  bool is_yielding = false;

  /// The child that it made last, and from where: the same call may go on to run that child.
  const events::TaskRecord* newest_child = nullptr;
  void* creating_frame = nullptr;

  /// The task's code calls the runtime, and returns from it. These nest.
  void enter(Frame at);
  void leave() {
    if (--entries_ == 0) frame.enter_frame.ptr = nullptr;
  }

  void set_exit(Frame at) {
    frame.exit_frame.ptr = at.address;
    frame.exit_frame_flags = at.flags;
  }

  ompt_data_t* region() const { return implicit->binding.region; }

  void set_state(ompt_state_t now, const void* wait_id = nullptr);
  void resume_work() { set_state(working_state); }

  /// `address` if it is in the program, and otherwise the task's own code.
  const void* in_program(const void* address) const;

  /// What only an implicit or initial task has.
  struct Binding {
    ompt_data_t* region = nullptr;
    ompt_data_t own_region{};  ///< An initial task's implicit parallel region.
    const events::RegionRecord* record = nullptr;
    uint32_t team_size = 1;
    uint32_t thread_number = 0;
    uint32_t index = 0;  ///< As its callbacks give it.
  } binding;

  /// The worksharing loop that it is in; `kind` is 0 if none.
  struct OpenLoop {
    int kind = 0;
    uint64_t count = 0;
    const abi::Location* where = nullptr;
  } loop;

 private:
  uint32_t entries_ = 0;
};

/// What the event whose callback is running is about.
struct Subject {
  const abi::Location* where = nullptr;
  const events::Target* target = nullptr;
  const events::Operation* operation = nullptr;
  const char* file = nullptr;  ///< Of a module.
  int device = -1;
};

/// A place in a thread's stack of activations. Places are kept for reuse until the thread ends.
struct Level {
  Activation activation;
  Level* below = nullptr;
  Level* above = nullptr;
};

struct ThreadRecord {
  ompt_data_t data;
  bool is_announced;
  Level* top;  ///< Null between a worker's regions.
  Level* bottom;
  const Subject* subject;  ///< Null outside callbacks.
};
inline constinit thread_local ThreadRecord this_thread{};

/// A blank activation, which becomes the current one with push().
Activation& prepare_activation();
void push_activation();
void pop_activation();

/// When the thread ends.
void free_activations();

/// Null if the thread is in no task.
inline Activation* find_activation() {
  return this_thread.top != nullptr ? &this_thread.top->activation : nullptr;
}

[[gnu::cold]] Activation& activate_stranger();

/// The current task's. A thread that has used only locks so far is adopted here.
inline Activation& activation() {
  return this_thread.top != nullptr ? this_thread.top->activation : activate_stranger();
}

/// The current task is inside the runtime while this lives.
class Entered {
 public:
  explicit Entered(events::Caller caller) : task_(activation()), code_(caller.code) {
    task_.enter(Frame::of_runtime(caller.frame));
  }
  Entered(const Entered&) = delete;
  Entered& operator=(const Entered&) = delete;
  ~Entered() { task_.leave(); }

  Activation& task() const { return task_; }
  const void* code() const { return task_.in_program(code_); }

 private:
  Activation& task_;
  const void* code_;
};

}  // namespace gantry::entry::ompt
