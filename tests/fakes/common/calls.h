// What a fake driver does at the start of every call, and when its caller breaks a rule.
//
// | FAKE_GPU_TRACE=1                  | Prints "fake: NAME" to standard error for each call     |
// | FAKE_GPU_FAIL=NAME[:NTH[:CODE]]   | The NTH call of NAME fails, by default the first        |
// | FAKE_GPU_FAIL=any:NTH[:CODE]      | The NTH call of any function fails                      |
//
// "NTH+" makes the later calls fail too. The first failure prints "fake: injected into NAME".
#pragma once

#include <optional>

namespace gantry::fake {

/// Counts and traces a call. Returns the error code to fail it with, if it is to fail: the one in
/// FAKE_GPU_FAIL, or else `usual_error`.
std::optional<int> enter_call(const char* function, int usual_error);

/// Prints "fake: " and the text, if calls are traced.
[[gnu::format(printf, 1, 2)]] void trace(const char* pattern, ...);

/// Reports a breach of the vendor's documentation and aborts. An error code could be swallowed.
[[noreturn, gnu::format(printf, 1, 2)]] void reject(const char* pattern, ...);

/// Starts a thread that never ends, as the real drivers do. With no `name` it keeps its creator's.
void start_lasting_thread(const char* name = nullptr);

/// The number in an environment variable, or `otherwise` if it is unset.
long number_from_environment(const char* name, long otherwise);

}  // namespace gantry::fake
