// The host's objects, as far as their sizes can be known.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

namespace gantry::check {

struct HostObject {
  uintptr_t begin;
  size_t bytes;
  std::string name;  ///< Empty for a block from malloc.
};

/// From now on malloc and its kin note each block. `on_free` is called before one that
/// find_host_object() has found is freed, and before any munmap.
void watch_host_memory(void (*on_free)(uintptr_t begin, size_t bytes));

/// The block from malloc or the global variable that holds `address`.
std::optional<HostObject> find_host_object(uintptr_t address);

/// Whether the first and the last of these bytes can be read.
bool is_readable(uintptr_t begin, size_t bytes);

}  // namespace gantry::check
