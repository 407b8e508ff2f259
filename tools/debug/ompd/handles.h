// OMPD's handles, and what all its routines share.
#pragma once

#include <cstring>
#include <new>
#include <string_view>

#include "tools/debug/ompd/program.h"

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): OpenMP's own names.
struct _ompd_aspace_handle {
  gantry::ompd::Program program;
};

struct _ompd_thread_handle {
  gantry::ompd::Program program;
  gantry::ompd::Thread object;
};

struct _ompd_parallel_handle {
  gantry::ompd::Program program;
  gantry::ompd::Team object;
};

struct _ompd_task_handle {
  gantry::ompd::Program program;
  gantry::ompd::Task object;
  gantry::ompd::Thread likely_thread = nullptr;
};
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

namespace gantry::ompd {

/// The body of a routine, whose pointers `required` must not be null.
template <class Body>
ompd_rc_t answer(std::initializer_list<const void*> required, Body body) noexcept {
  if (debugger.alloc_memory == nullptr) return ompd_rc_callback_error;
  for (const void* pointer : required) {
    if (pointer == nullptr) return ompd_rc_bad_input;
  }
  try {
    body();
    return ompd_rc_ok;
  } catch (const Failure& failure) {
    return failure.code;
  } catch (const std::bad_alloc&) {
    return ompd_rc_nomem;
  }
}

/// For something that the program may not have at the moment.
template <class T>
T* available(T* pointer) {
  if (pointer == nullptr) throw Failure{ompd_rc_unavailable};
  return pointer;
}

/// A copy that the debugger frees.
inline char* give_text(std::string_view text) {
  char* copy = new char[text.size() + 1]{};
  text.copy(copy, text.size());
  return copy;
}

}  // namespace gantry::ompd
