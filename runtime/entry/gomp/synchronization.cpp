// Barriers, critical sections, single constructs, cancellation and the error directive.
#include <cstddef>
#include <cstdint>
#include <string>

#include "abi/export.h"
#include "abi/gcc.h"
#include "base/lock.h"
#include "entry/host_constructs.h"
#include "entry/mutex_events.h"
#include "entry/wide_atomics.h"

namespace gantry::entry::gomp {
namespace {

using Work = events::Work::Kind;

alignas(base::kCacheLine) constinit base::Lock unnamed_critical;

[[gnu::always_inline]] inline void take(base::Lock& lock, events::Caller caller) {
  take_lock({.kind = Mutex::kCritical, .mutex = &lock, .caller = caller}, lock);
}

[[gnu::always_inline]] inline void release(base::Lock& lock, events::Caller caller) {
  release_lock(
      {.step = MutexStep::kReleased, .kind = Mutex::kCritical, .mutex = &lock, .caller = caller},
      lock);
}

events::Work single(Work kind, events::Caller caller) {
  return {.kind = kind, .where = nullptr, .caller = caller};
}

/// `length` is all ones if the message ends in a zero.
void report(team::Severity severity, const char* message, size_t length, events::Caller caller) {
  if (message == nullptr || length == SIZE_MAX) {
    return report_error(severity, message, nullptr, caller);
  }
  report_error(severity, std::string(message, length).c_str(), nullptr, caller);
}

}  // namespace

// GCC calls it for the barrier construct and after static loops and single constructs alike.
GANTRY_API void GOMP_barrier() { barrier(Wait::kRuntimeBarrier, nullptr, GANTRY_CALLER); }

GANTRY_API bool GOMP_barrier_cancel() {
  barrier(Wait::kRuntimeBarrier, nullptr, GANTRY_CALLER);
  return detect_cancellation(abi::CancelKind::kParallel, nullptr, GANTRY_CALLER);
}

GANTRY_API void GOMP_critical_start() { take(unnamed_critical, GANTRY_CALLER); }
GANTRY_API void GOMP_critical_end() { release(unnamed_critical, GANTRY_CALLER); }

// A name is a zeroed pointer, of which the lock takes four bytes.
GANTRY_API void GOMP_critical_name_start(base::Lock* name) { take(*name, GANTRY_CALLER); }
GANTRY_API void GOMP_critical_name_end(base::Lock* name) { release(*name, GANTRY_CALLER); }

// Around an atomic construct on a wide type, and a reduction of several variables.
GANTRY_API void GOMP_atomic_start() { take(wide_atomics, GANTRY_CALLER); }
GANTRY_API void GOMP_atomic_end() { release(wide_atomics, GANTRY_CALLER); }

// No call marks the construct's end, so a tool hears of that at once.
GANTRY_API bool GOMP_single_start() {
  team::Member& self = team::current();
  const bool is_first = self.team().claim_single(self);
  events::during(single(is_first ? Work::kSingleExecutor : Work::kSingleOther, GANTRY_CALLER),
                 [] {});
  return is_first;
}

// Returns null to the thread that is to run the construct, and that thread's values to the others.
GANTRY_API void* GOMP_single_copy_start() {
  team::Member& self = team::current();
  if (self.team().claim_single(self)) {
    events::raise(events::Moment::kBegin, single(Work::kSingleExecutor, GANTRY_CALLER));
    return nullptr;
  }
  events::during(single(Work::kSingleOther, GANTRY_CALLER), [] {});
  barrier(Wait::kRuntimeBarrier, nullptr, GANTRY_CALLER);
  return self.team().copyprivate_source;
}

GANTRY_API void GOMP_single_copy_end(void* values) {
  team::current().team().copyprivate_source = values;
  events::raise(events::Moment::kEnd, single(Work::kSingleExecutor, GANTRY_CALLER));
  barrier(Wait::kRuntimeBarrier, nullptr, GANTRY_CALLER);
}

GANTRY_API bool GOMP_cancel(int construct, abi::gcc::Bool condition) {
  const abi::CancelKind kind = abi::gcc::decode_cancel_kind(construct);
  return condition ? cancel(kind, nullptr, GANTRY_CALLER)
                   : detect_cancellation(kind, nullptr, GANTRY_CALLER);
}

GANTRY_API bool GOMP_cancellation_point(int construct) {
  return detect_cancellation(abi::gcc::decode_cancel_kind(construct), nullptr, GANTRY_CALLER);
}

GANTRY_API void GOMP_warning(const char* message, size_t length) {
  report(team::Severity::kWarning, message, length, GANTRY_CALLER);
}

GANTRY_API void GOMP_error(const char* message, size_t length) {
  report(team::Severity::kFatal, message, length, GANTRY_CALLER);
}

}  // namespace gantry::entry::gomp
