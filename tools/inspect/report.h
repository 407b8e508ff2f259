// What `gantry inspect` prints.
#pragma once

#include <string>

#include "contents.h"
#include "tools/common/terminal.h"

namespace gantry::inspect {

enum class Detail : uint8_t { kKernels, kSymbols };

/// `file` is the name that the user gave.
std::string as_text(const Contents& contents, const std::string& file, Detail detail,
                    const command::Palette& palette);
std::string as_json(const Contents& contents, const std::string& file, Detail detail);

/// A value as JSON has it, and in words.
struct Names {
  const char* key;
  const char* words;
};

Names names_of(Format format);
Names names_of(Mode mode);
Names names_of(Origin origin);
Names names_of(DeviceRuntime runtime);

}  // namespace gantry::inspect
