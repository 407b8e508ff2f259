// Parallel regions and host teams.
#include "team/parallel.h"

#include <cstdarg>
#include <cstdint>

#include "abi/export.h"
#include "abi/location.h"
#include "base/call.h"
#include "base/diagnostics.h"
#include "base/small_vector.h"
#include "entry/host_constructs.h"
#include "team/current.h"
#include "team/league.h"
#include "team/thread.h"

namespace gantry::entry {
namespace {

using Words = base::SmallVector<base::Word, 16>;

void collect(Words& words, int32_t count, va_list arguments, const abi::Location* where) {
  if (static_cast<size_t>(count) > base::kMaxCallWords) {
    base::fail(
        "%sthis region uses %d variables from outside, and at most %zu are supported; "
        "gather some in a struct",
        abi::message_prefix(where).c_str(), count, base::kMaxCallWords);
  }
  for (int32_t i = 0; i < count; ++i) words.push_back(va_arg(arguments, base::Word));
}

}  // namespace

GANTRY_API void __kmpc_begin(const abi::Location* /*where*/, int32_t /*flags*/) { team::current(); }

// Programs may go on using OpenMP afterwards, so there is nothing to end.
GANTRY_API void __kmpc_end(const abi::Location* /*where*/) {}

GANTRY_API int32_t __kmpc_global_thread_num(const abi::Location* /*where*/) {
  team::current();
  return task::thread_number;
}

GANTRY_API void __kmpc_fork_call(const abi::Location* where, int32_t count,
                                 base::AnyFunction function, ...) {
  Words words;
  va_list arguments;
  va_start(arguments, function);
  collect(words, count, arguments, where);
  va_end(arguments);
  team::run_parallel({.function = function, .arguments = words}, where, GANTRY_CALLER);
}

GANTRY_API void __kmpc_fork_call_if(const abi::Location* where, int32_t /*count*/,
                                    base::AnyFunction function, int32_t condition, void* argument) {
  const team::Body body{.function = function, .arguments = {&argument, 1}};
  if (condition != 0) return team::run_parallel(body, where, GANTRY_CALLER);
  team::begin_serial(where, GANTRY_CALLER);
  team::call_body(body);
  team::end_serial();
}

GANTRY_API void __kmpc_serialized_parallel(const abi::Location* where, int32_t /*thread*/) {
  team::begin_serial(where, GANTRY_CALLER);
}

GANTRY_API void __kmpc_end_serialized_parallel(const abi::Location* /*where*/, int32_t /*thread*/) {
  team::end_serial();
}

GANTRY_API void __kmpc_push_num_threads(const abi::Location* /*where*/, int32_t /*thread*/,
                                        int32_t threads) {
  clauses().threads = threads;
}

GANTRY_API void __kmpc_push_num_threads_strict(const abi::Location* /*where*/, int32_t /*thread*/,
                                               int32_t threads, int32_t severity,
                                               const char* message) {
  clauses().threads = threads;
  clauses().shortfall = static_cast<team::Severity>(severity);
  clauses().shortfall_message = message;
}

GANTRY_API void __kmpc_push_proc_bind(const abi::Location* /*where*/, int32_t /*thread*/,
                                      int32_t policy) {
  constexpr int32_t kPrimary = 5;  // Clang numbers it apart from its old name, master.
  if (policy > kPrimary) return;
  clauses().binding =
      policy == kPrimary ? base::Binding::kPrimary : static_cast<base::Binding>(policy);
}

GANTRY_API void __kmpc_fork_teams(const abi::Location* where, int32_t count,
                                  base::AnyFunction function, ...) {
  Words words;
  va_list arguments;
  va_start(arguments, function);
  collect(words, count, arguments, where);
  va_end(arguments);
  team::run_league({.function = function, .arguments = words}, where, GANTRY_CALLER);
}

GANTRY_API void __kmpc_push_num_teams(const abi::Location* /*where*/, int32_t /*thread*/,
                                      int32_t teams, int32_t thread_limit) {
  clauses().teams = teams;
  clauses().thread_limit = thread_limit;
}

GANTRY_API void __kmpc_push_num_teams_51(const abi::Location* /*where*/, int32_t /*thread*/,
                                         int32_t least_teams, int32_t most_teams,
                                         int32_t thread_limit) {
  clauses().least_teams = least_teams;
  clauses().teams = most_teams;
  clauses().thread_limit = thread_limit;
}

// The compiler wraps the target region in a task, whose end undoes this.
GANTRY_API void __kmpc_set_thread_limit(const abi::Location* /*where*/, int32_t /*thread*/,
                                        int32_t limit) {
  if (limit <= 0) return;
  task::Task& task = team::current_task();
  task.icvs.thread_limit = limit;
  task.has_thread_limit_clause = true;
}

GANTRY_API void __kmpc_error(const abi::Location* where, int32_t severity, const char* message) {
  report_error(static_cast<team::Severity>(severity), message, where, GANTRY_CALLER);
}

}  // namespace gantry::entry
