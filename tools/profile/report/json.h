// A profile as JSON. Only this part includes nlohmann-json, which is slow to compile.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "report/sheet.h"
#include "report/timeline.h"

namespace gantry::profile {

/// A JSON string, in ASCII.
std::string json_string(std::string_view text);

/// One process, for --json. It is a single line.
std::string summary_json(const Profile& profile, const Sheet& sheet);

/// What the page shows, but for the slices, which name a label by its index.
std::string page_json(const Profile& profile, const Sheet& sheet, std::span<const Track> tracks,
                      std::span<const Label> labels);

}  // namespace gantry::profile
