// Source locations and variable names, as compilers pass them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "abi/ident.h"  // IWYU pragma: export

namespace gantry::abi {

/// Bits of Location::flags.
enum LocationFlag : uint16_t {
  kExplicitBarrier = 0x20,
  kImplicitBarrier = 0x40,
  kSectionsWork = 0x400,
  kDistributeWork = 0x800,
};

inline bool has_flag(const Location* where, LocationFlag flag) {
  return where != nullptr && (where->flags & flag) != 0;
}

struct Source {
  std::string_view file;
  std::string_view function;
  int line;
  int column;
};

/// Nothing if the program was compiled without debug information.
std::optional<Source> source_of(const Location* where);

/// "file:line", or nothing if the program was compiled without debug information.
std::string source_line(const Location* where);

/// The same followed by ": ", to start a message with.
std::string message_prefix(const Location* where);

/// The expression in a map name, which reads ";expression;file;line;column;;". Nothing if unknown.
std::string mapped_expression(const char* map_name);

/// The same, but `name` may also be the symbol of a declare target variable.
std::string variable_name(const char* name);

}  // namespace gantry::abi
