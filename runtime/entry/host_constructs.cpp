#include "entry/host_constructs.h"

#include <algorithm>
#include <string>

#include "base/diagnostics.h"

namespace gantry::entry {

using Step = events::Cancel::Step;

bool cancel(abi::CancelKind kind, const abi::Location* where, events::Caller caller) {
  if (!team::cancel(team::current(), kind)) return false;
  events::raise(
      events::Cancel{.step = Step::kActivated, .kind = kind, .where = where, .caller = caller});
  return true;
}

bool detect_cancellation(abi::CancelKind kind, const abi::Location* where, events::Caller caller) {
  if (!team::is_cancelled(team::current(), kind)) return false;
  events::raise(
      events::Cancel{.step = Step::kDetected, .kind = kind, .where = where, .caller = caller});
  return true;
}

void report_error(team::Severity severity, const char* message, const abi::Location* where,
                  events::Caller caller) {
  const std::string prefix = abi::message_prefix(where);
  const char* text = message != nullptr ? message : "an error directive was reached";
  const bool is_fatal = severity != team::Severity::kWarning;
  team::current();
  events::raise(events::Error{.is_fatal = is_fatal,
                              .message = message != nullptr ? message : "",
                              .where = where,
                              .caller = caller});
  if (!is_fatal) return base::warn("%s%s", prefix.c_str(), text);
  base::fail("%s%s", prefix.c_str(), text);
}

void* allocate_variable(size_t alignment, size_t size, omp_allocator_handle_t allocator) {
  // Clang does not always pass the alignment of the variable's type, but it divides the size.
  constexpr size_t kWidestType = 4096;
  alignment = std::max({alignment, std::min(size & -size, kWidestType), size_t{1}});
  void* data = omp_aligned_alloc(alignment, std::max<size_t>(size, 1), allocator);
  if (data != nullptr) return data;
  base::fail(
      "cannot allocate %zu bytes for a variable in an allocate directive or clause; raise "
      "the allocator's pool_size or give it a fallback",
      size);
}

}  // namespace gantry::entry
