// One device's trace: records, written into buffers that the tool lends.
#pragma once

#include <omp-tools.h>

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <mutex>

#include "base/function_ref.h"

namespace gantry::entry::ompt {

/// The tool's ompt_device_t points to it. The thread that fills a buffer delivers it, so there is
/// no helper thread, and the tool's two callbacks never run at once for one device.
class Trace {
 public:
  enum class Kind : uint8_t { kTarget, kDataOperation, kKernel };

  Trace(int device, int processors) : device_(device), processors_(processors) {}

  int processors() const { return processors_; }

  /// `event` is a callback's number, or 0 for all.
  ompt_set_result_t select(unsigned event, bool is_wanted);

  // Each returns whether it worked.
  bool start(ompt_callback_buffer_request_t request, ompt_callback_buffer_complete_t complete);
  bool pause(bool is_paused);
  bool flush();
  bool stop();

  /// Stops for good, and says how many records were lost.
  void close();

  /// The child of a fork leaves the records so far to its parent.
  void reset_in_child();

  /// Whether something that begins now is to be recorded.
  bool wants(Kind kind) const {
    return state_ == State::kRunning && forms_[static_cast<size_t>(kind)] != 0;
  }

  /// Fills in the record's type. A pause since wants() does not hold it back.
  void add(Kind kind, ompt_record_ompt_t record);

 private:
  enum class State : uint8_t { kStopped, kRunning, kPaused, kClosed };

  struct Buffer {
    void* memory = nullptr;
    ompt_record_ompt_t* first = nullptr;
    size_t capacity = 0;
    size_t count = 0;
  };

  bool is_started() const { return state_ == State::kRunning || state_ == State::kPaused; }
  bool borrow_buffer();
  void deliver();
  void lose(const char* reason);

  const int device_;
  const int processors_;
  std::atomic<State> state_ = State::kStopped;
  std::array<std::atomic<uint8_t>, 3> forms_{};  ///< By kind: which of the two forms are selected.

  std::recursive_mutex lock_;  ///< Held while the tool's callbacks run, and those may call in.
  ompt_callback_buffer_request_t request_ = nullptr;
  ompt_callback_buffer_complete_t complete_ = nullptr;
  Buffer buffer_;
  uint64_t lost_ = 0;
};

/// Defined with the devices, in device_listener.cpp.
void for_each_trace(base::FunctionRef<void(Trace&)> visit);

/// The lookup function of every device, and what is said of it.
ompt_interface_fn_t look_up_tracing(const char* name);
inline constexpr const char* kTracingDocumentation =
    "The tracing entry points of OpenMP 5.2, with records in OMPT's format. Device times are "
    "nanoseconds of CLOCK_MONOTONIC.";

}  // namespace gantry::entry::ompt
