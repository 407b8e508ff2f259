// What `gantry-jit check` adds to an image. It lays these structures out field by field.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>

namespace gantry::check {

/// One access, call or barrier in the code.
struct Site {
  enum Flag : uint32_t {
    kReads = 1,
    kWrites = 2,
    kAtomic = 4,
    kVolatile = 8,
    kComputes = 16,  ///< All of the value that it reads is computed with, and not only copied.
    kMayBeForwarded = 32,  ///< The optimiser may have removed a read of what it writes.
    kGuarded = 64,         ///< A write that only a team's first thread makes, or what follows one.
  };

  const char* file;
  uint32_t line;  ///< Zero in the device runtime and in system headers, where the caller's counts.
  uint32_t column;
  uint32_t bytes;
  uint32_t alignment;
  uint32_t flags;

  bool has(uint32_t bits) const { return (flags & bits) != 0; }
};

/// An index into Image::sites. The first stands for no place.
using SiteId = uint32_t;

/// A variable that is known before any kernel runs.
struct Object {
  enum class Kind : uint64_t {
    kUnchecked,  ///< A constant, or the device runtime's.
    kVariable,
    kHoldsAddresses,  ///< A variable whose first value is not the same as on the host.
    kPool,            ///< The shared memory from which the runtime hands out variables.
    kHostArray,       ///< Only the name and the size of an array that a kernel captures.
  };

  const char* name;
  uintptr_t address;  ///< In shared memory, an offset.
  uint64_t bytes;
  Kind kind;
};

/// What lies between variables, so that an overrun does not end in the next one.
inline constexpr uint32_t kGapBytes = 64;

struct KernelFacts {
  const Object* objects;  ///< Its shared variables and host arrays.
  uint32_t object_count;
  uint32_t has_lines;
};

struct Image {
  const Site* sites;
  const Object* globals;
  const KernelFacts* kernels;  ///< In the order of sim::Image::kernels.
  uint32_t site_count;
  uint32_t global_count;
};

inline constexpr const char* kImageSymbol = "gantry_check_image";

/// Whether a source file is the compiler's or the system's, and so no place to report.
inline bool is_system_file(std::string_view path) {
  constexpr std::array kParts{"/lib/clang/", "/usr/include/", "/include/c++/", "/include/ompx.h"};
  return std::ranges::any_of(kParts,
                             [&](const char* part) { return path.find(part) != path.npos; });
}

}  // namespace gantry::check
