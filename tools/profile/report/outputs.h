// The forms in which a profile is written.
#pragma once

#include <cstdint>
#include <cstdio>
#include <string>

#include "report/sheet.h"
#include "tools/common/terminal.h"

namespace gantry::profile {

enum class Extent : uint8_t { kOneScreen, kEverything };

/// The summary for a terminal.
std::string summary_text(const Sheet& sheet, const command::Palette& palette, Extent extent);

/// Writes Chrome trace events. Returns Timeline::resolution().
Nanoseconds write_trace(const Recording& recording, uint64_t most_events, std::FILE* file);

/// Writes a page that needs no other file.
void write_page(const Profile& profile, Sheet sheet, uint64_t most_events, std::FILE* file);

}  // namespace gantry::profile
