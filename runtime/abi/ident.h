// The source location that compilers pass to most entry points. It is freestanding.
#pragma once

#include <stdint.h>

namespace gantry::abi {

/// `ident_t`.
struct Location {
  int32_t reserved;
  int32_t flags;
  int32_t reserved2;
  int32_t text_length;
  const char* text;  ///< ";file;function;line;column;;"
};

}  // namespace gantry::abi
