// The limits that the process's control group and its ancestors set. Each is the tightest of them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace gantry::base {

/// In processors, rounded up. `root` goes before /proc and /sys; it is empty except in tests.
std::optional<int> cpu_quota(const std::string& root);

/// In bytes.
std::optional<int64_t> memory_limit(const std::string& root);

}  // namespace gantry::base
