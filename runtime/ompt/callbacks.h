// The callbacks that the tool has registered, and calling them.
#pragma once

#include <omp-tools.h>

#include <array>
#include <atomic>
#include <utility>

#include "ompt/activation.h"

namespace gantry::entry::ompt {

ompt_set_result_t set_callback(ompt_callbacks_t event, ompt_callback_t callback);
int get_callback(ompt_callbacks_t event, ompt_callback_t* callback);

/// Drops them all, and refuses any more.
void close_callbacks();

namespace detail {
inline constinit std::array<std::atomic<ompt_callback_t>, ompt_callback_error + 1> callbacks{};
}

template <class Callback>
Callback registered(ompt_callbacks_t event) {
  // Acquire: a tool may register late, having set up what the callback reads.
  return reinterpret_cast<Callback>(detail::callbacks[event].load(std::memory_order_acquire));
}

inline bool is_registered(ompt_callbacks_t event) {
  return registered<ompt_callback_t>(event) != nullptr;
}

/// While it lives, ompx_get_event_info describes `subject`.
class InCallback {
 public:
  explicit InCallback(const Subject& subject)
      : subject_(subject), outer_(std::exchange(this_thread.subject, &subject_)) {}
  InCallback(const InCallback&) = delete;
  InCallback& operator=(const InCallback&) = delete;
  ~InCallback() { this_thread.subject = outer_; }

 private:
  Subject subject_;
  const Subject* outer_;
};

/// Calls the event's callback, if there is one.
template <class Callback, class... Arguments>
void call(ompt_callbacks_t event, const Subject& subject, Arguments... arguments) {
  const auto callback = registered<Callback>(event);
  if (callback == nullptr) return;
  const InCallback in_callback(subject);
  callback(arguments...);
}

/// The OMPT value for one of an event's enumerators, from a table in their order.
template <class Table, class Enum>
constexpr auto pick(const Table& table, Enum value) {
  return table[static_cast<size_t>(value)];
}

inline ompt_scope_endpoint_t endpoint(events::Moment moment) {
  return moment == events::Moment::kBegin ? ompt_scope_begin : ompt_scope_end;
}

inline ompt_data_t* data_of(events::ToolData& data) {
  return reinterpret_cast<ompt_data_t*>(&data);
}

}  // namespace gantry::entry::ompt
