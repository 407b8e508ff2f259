// Sending findings to `gantry check`, and the one lock of the checker's tables.
#pragma once

#include <cstdint>
#include <mutex>
#include <string>

#include "checker/findings/finding.h"

namespace gantry::check {

/// Guards all that outlasts a launch. Kernels take it only to meet a block or to report.
std::recursive_mutex& tables_lock();

bool is_enabled(Check check);

/// Logs a finding, or counts it if its site has been logged. Returns its id.
uint64_t report(Finding finding);

void append_to_log(const std::string& record);

/// Ends the program, which cannot be checked.
[[noreturn]] void refuse(const std::string& reason, Remedy remedy);

}  // namespace gantry::check
