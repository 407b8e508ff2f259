// Every message that Gantry prints. Each goes to standard error in one write, after "gantry: ".
#pragma once

#include <string>

namespace gantry::base {

/// Formats like printf.
[[gnu::format(printf, 1, 2)]] std::string format(const char* pattern, ...);

/// Says what the program is waiting for.
[[gnu::cold, gnu::format(printf, 1, 2)]] void note(const char* pattern, ...);

/// Reports something that the program survives.
[[gnu::cold, gnu::format(printf, 1, 2)]] void warn(const char* pattern, ...);

/// Reports an error of the program or its surroundings, flushes the program's output and ends
/// the process with status 1. Exit handlers do not run, because other threads may hold locks.
[[noreturn, gnu::cold, gnu::format(printf, 1, 2)]] void fail(const char* pattern, ...);

/// From now on fail() gives its message to `report`, which does not return.
void divert_failures(void (*report)(const char* message));

/// Reports a fault in Gantry itself and aborts, in release builds too.
[[noreturn, gnu::cold]] void impossible(const char* what);

}  // namespace gantry::base
