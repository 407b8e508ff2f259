// Quantities as a report words them.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>

#include "base/os.h"

namespace gantry::profile {

/// Three digits and the largest of `units` that fits. Each is `step` times the one before.
std::string scaled(double value, double step, std::initializer_list<const char*> units);

/// Such as "1.25 ms".
std::string duration_text(base::Nanoseconds time);

std::string bytes_text(uint64_t bytes);
std::string count_text(uint64_t count);

/// Such as "once" or "2 times".
std::string times(uint64_t count);

std::string percent(double part, double whole);

}  // namespace gantry::profile
