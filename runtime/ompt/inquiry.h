// The entry points through which a tool asks about threads, tasks, places and the current event.
#pragma once

#include <omp-tools.h>

#include <algorithm>
#include <cstdint>
#include <span>
#include <string_view>

#include "events/device_events.h"

namespace gantry::entry::ompt {

struct EntryPoint {
  std::string_view name;
  ompt_interface_fn_t function;
};

/// Naming the specification's `Type` makes the compiler check the function against it.
template <class Type>
EntryPoint entry_point(std::string_view name, std::type_identity_t<Type> function) {
  return {.name = name, .function = reinterpret_cast<ompt_interface_fn_t>(function)};
}

inline ompt_interface_fn_t find_entry_point(std::span<const EntryPoint> all, const char* name) {
  const auto found = std::ranges::find(all, name != nullptr ? name : "", &EntryPoint::name);
  return found != all.end() ? found->function : nullptr;
}

/// Null if there is no such inquiry.
ompt_interface_fn_t look_up_inquiry(const char* name);

enum MutexImplementation : uint8_t { kFutex = 1, kTurnCounter = 2 };

/// The first of `count` consecutive ids, none of them 0. A signal handler may call it.
uint64_t unique_ids(uint64_t count);

/// The id that plain callbacks and trace records give a target: the tool's own, if it has set one.
inline ompt_id_t id_of(const events::Target& target) {
  return target.data.value != 0 ? target.data.value : target.id;
}

// event_info.cpp

int get_event_info(ompx_event_info_t* info, size_t size);

/// In the child of a fork, where another thread may have held it.
void forget_texts_lock();

}  // namespace gantry::entry::ompt
