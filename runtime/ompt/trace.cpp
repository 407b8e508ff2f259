#include "ompt/trace.h"

#include <algorithm>
#include <memory>
#include <optional>
#include <utility>

#include "base/diagnostics.h"
#include "base/os.h"
#include "ompt/inquiry.h"

namespace gantry::entry::ompt {
namespace {

using Record = ompt_record_ompt_t;

constexpr uint8_t kPlain = 1;
constexpr uint8_t kEmi = 2;

/// The two record types of each Trace::Kind.
constexpr std::array<std::pair<ompt_callbacks_t, ompt_callbacks_t>, 3> kTypes = {
    {{ompt_callback_target, ompt_callback_target_emi},
     {ompt_callback_target_data_op, ompt_callback_target_data_op_emi},
     {ompt_callback_target_submit, ompt_callback_target_submit_emi}}};

// A cursor is the address of a record.
ompt_buffer_cursor_t cursor_at(const Record* record) { return reinterpret_cast<uintptr_t>(record); }
Record* record_at(ompt_buffer_cursor_t cursor) { return reinterpret_cast<Record*>(cursor); }

int advance_cursor(ompt_device_t* /*device*/, ompt_buffer_t* buffer, size_t bytes,
                   ompt_buffer_cursor_t cursor, ompt_buffer_cursor_t* next) {
  if (cursor == 0 || next == nullptr) return 0;
  const Record* following = record_at(cursor) + 1;
  const bool is_inside = cursor_at(following + 1) <= reinterpret_cast<uintptr_t>(buffer) + bytes;
  if (!is_inside || following->type == 0) return 0;
  *next = cursor_at(following);
  return 1;
}

/// The least of the results, or `if_none`. TAU and APEX pass a null device and mean all of them.
template <class Result, class Action>
Result for_device(ompt_device_t* device, Result if_none, Action action) {
  if (device != nullptr) return action(*static_cast<Trace*>(device));
  std::optional<Result> least;
  for_each_trace([&](Trace& trace) {
    const Result result = action(trace);
    least = std::min(least.value_or(result), result);
  });
  return least.value_or(if_none);
}

void get_buffer_limits(ompt_device_t* /*device*/, int* most_at_once, size_t* recommended_bytes) {
  constexpr size_t kRecords = 1024;
  if (most_at_once != nullptr) *most_at_once = 1;
  if (recommended_bytes != nullptr) *recommended_bytes = kRecords * sizeof(Record);
}

}  // namespace

ompt_set_result_t Trace::select(unsigned event, bool is_wanted) {
  if (event > ompt_callback_error) return ompt_set_error;
  ompt_set_result_t result = ompt_set_never;
  for (size_t kind = 0; kind < kTypes.size(); ++kind) {
    const auto [plain, emi] = kTypes[kind];
    if (event != 0 && event != plain && event != emi) continue;
    if (is_wanted) {
      forms_[kind] |= event == emi ? kEmi : kPlain;
    } else {
      forms_[kind] = 0;
    }
    result = ompt_set_always;
  }
  return result;
}

bool Trace::start(ompt_callback_buffer_request_t request,
                  ompt_callback_buffer_complete_t complete) {
  const std::scoped_lock guard(lock_);
  if (request == nullptr || complete == nullptr || state_ == State::kClosed) return false;
  deliver();  // To whoever lent the buffer.
  request_ = request;
  complete_ = complete;
  state_ = State::kRunning;
  return true;
}

bool Trace::pause(bool is_paused) {
  const std::scoped_lock guard(lock_);
  if (!is_started()) return false;
  state_ = is_paused ? State::kPaused : State::kRunning;
  return true;
}

bool Trace::flush() {
  const std::scoped_lock guard(lock_);
  deliver();
  return true;
}

bool Trace::stop() {
  const std::scoped_lock guard(lock_);
  if (is_started()) state_ = State::kStopped;
  deliver();
  return true;
}

void Trace::close() {
  const std::scoped_lock guard(lock_);
  state_ = State::kClosed;
  deliver();
  if (lost_ > 1) base::warn("in all, %lu trace records of device %d were lost", lost_, device_);
}

void Trace::reset_in_child() {
  new (&lock_) std::recursive_mutex;
  buffer_ = {};
  lost_ = 0;
}

void Trace::add(Kind kind, Record record) {
  const auto [plain, emi] = kTypes[static_cast<size_t>(kind)];
  record.type = forms_[static_cast<size_t>(kind)] == kEmi ? emi : plain;
  const std::scoped_lock guard(lock_);
  if (!is_started()) return lose("its operation ended after tracing had stopped");
  if (buffer_.memory == nullptr && !borrow_buffer()) {
    return lose("the tool gave no buffer with room for it");
  }
  buffer_.first[buffer_.count++] = record;
  if (buffer_.count == buffer_.capacity || !is_started()) deliver();
}

bool Trace::borrow_buffer() {
  void* memory = nullptr;
  size_t bytes = sizeof(Record);
  request_(device_, &memory, &bytes);
  if (memory == nullptr || bytes == 0) return false;
  void* first = memory;
  if (std::align(alignof(Record), sizeof(Record), first, bytes) == nullptr) {
    complete_(device_, memory, 0, 0, /*now_owned_by_tool=*/1);
    return false;
  }
  buffer_ = {
      .memory = memory, .first = static_cast<Record*>(first), .capacity = bytes / sizeof(Record)};
  return true;
}

void Trace::deliver() {
  const Buffer full = std::exchange(buffer_, {});
  if (full.memory == nullptr) return;
  Record* end = full.first + full.count;
  // For a tool that walks the buffer by the size that it lent.
  if (full.count < full.capacity) end->type = {};
  complete_(device_, full.memory, cursor_at(end) - reinterpret_cast<uintptr_t>(full.memory),
            cursor_at(full.first), /*now_owned_by_tool=*/1);
}

void Trace::lose(const char* reason) {
  if (lost_++ == 0) base::warn("a trace record of device %d is lost, because %s", device_, reason);
}

ompt_interface_fn_t look_up_tracing(const char* name) {
#define GANTRY_TRACING(name, ...) entry_point<name##_t>(#name, __VA_ARGS__)
  using Device = ompt_device_t*;
  using Cursor = ompt_buffer_cursor_t;
  const EntryPoint all[] = {
      GANTRY_TRACING(ompt_get_device_num_procs,
                     [](Device device) {
                       return for_device(device, 0,
                                         [](Trace& trace) { return trace.processors(); });
                     }),
      GANTRY_TRACING(ompt_get_device_time,
                     [](Device) { return static_cast<ompt_device_time_t>(base::now()); }),
      GANTRY_TRACING(ompt_translate_time,
                     [](Device, ompt_device_time_t time) {
                       return static_cast<double>(time) / base::kSecond;
                     }),
      GANTRY_TRACING(ompt_set_trace_ompt,
                     [](Device device, unsigned enable, unsigned event) {
                       return for_device(device, ompt_set_error, [&](Trace& trace) {
                         return trace.select(event, enable != 0);
                       });
                     }),
      GANTRY_TRACING(ompt_start_trace,
                     [](Device device, ompt_callback_buffer_request_t request,
                        ompt_callback_buffer_complete_t complete) {
                       return for_device(
                           device, 0, [&](Trace& trace) { return trace.start(request, complete); });
                     }),
      GANTRY_TRACING(ompt_pause_trace,
                     [](Device device, int pause) {
                       return for_device(device, 0,
                                         [&](Trace& trace) { return trace.pause(pause != 0); });
                     }),
      GANTRY_TRACING(ompt_flush_trace,
                     [](Device device) {
                       return for_device(device, 0, [&](Trace& trace) { return trace.flush(); });
                     }),
      GANTRY_TRACING(ompt_stop_trace,
                     [](Device device) {
                       return for_device(device, 0, [&](Trace& trace) { return trace.stop(); });
                     }),
      GANTRY_TRACING(ompt_get_buffer_limits, get_buffer_limits),
      GANTRY_TRACING(ompt_advance_buffer_cursor, advance_cursor),
      GANTRY_TRACING(ompt_get_record_type,
                     [](ompt_buffer_t*, Cursor cursor) {
                       return cursor != 0 ? ompt_record_ompt : ompt_record_invalid;
                     }),
      GANTRY_TRACING(ompt_get_record_ompt,
                     [](ompt_buffer_t*, Cursor cursor) { return record_at(cursor); }),
      // No device has a native format.
      GANTRY_TRACING(ompt_set_trace_native, [](Device, int, int) { return ompt_set_never; }),
      GANTRY_TRACING(ompt_get_record_native,
                     [](ompt_buffer_t*, Cursor, ompt_id_t*) -> void* { return nullptr; }),
      GANTRY_TRACING(ompt_get_record_abstract,
                     [](void*) -> ompt_record_abstract_t* { return nullptr; })};
#undef GANTRY_TRACING
  return find_entry_point(all, name);
}

}  // namespace gantry::entry::ompt
